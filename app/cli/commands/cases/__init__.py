"""Commands that show a case, or hand it on."""
