"""The workbench: listen to a recording, say whose voice is where, and search what was chosen."""
