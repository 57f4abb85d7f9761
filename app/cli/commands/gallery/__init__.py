"""Commands that add, change and erase suspects."""
