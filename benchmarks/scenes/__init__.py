"""Casework that tempts a wrong lead, built from the development lists and run as analysts do."""
