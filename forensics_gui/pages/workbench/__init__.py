"""The workbench, in which one call is heard, corrected and searched. Calls opens it."""
