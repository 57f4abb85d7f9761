"""What all the pages of an open workspace share, without widgets."""
