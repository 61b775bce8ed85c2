"""Private: the types that every other folder shares."""
