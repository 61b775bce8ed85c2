"""Private: the schema, all SQL, the job queue and the array cache."""
