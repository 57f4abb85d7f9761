"""Commands that search for a voice."""
