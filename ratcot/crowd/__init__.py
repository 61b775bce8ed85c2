"""Private: inference of labels, rationales and reliability from annotations."""
