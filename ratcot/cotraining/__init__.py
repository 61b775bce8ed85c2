"""Private: splits, pseudo-label selection, attention projection and the rounds."""
