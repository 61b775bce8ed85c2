"""Private: the use cases. All that a page may call."""
