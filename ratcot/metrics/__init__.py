"""Private: scores for labels and for attention."""
