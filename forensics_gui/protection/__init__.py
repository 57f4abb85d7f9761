"""The dialog that exports a copy of a recording which is harder to clone."""
