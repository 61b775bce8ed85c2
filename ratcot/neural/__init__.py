"""Private: all that needs torch or a pretrained model."""
