"""Private: jobs, which load from the store, compute and save."""
