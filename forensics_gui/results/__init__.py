"""The view of one search or comparison, and its parts."""
