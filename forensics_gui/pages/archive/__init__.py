"""The laboratory's archive: every case's voices that matched nobody."""
