"""Queries in portable SQL. Each takes the session of its caller's transaction."""
