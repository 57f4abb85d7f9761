"""The workspace's files beside the database: evidence, staged copies and the key file."""
