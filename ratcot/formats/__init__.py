"""Private: files to and from core types."""
