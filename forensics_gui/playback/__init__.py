"""Playing recordings through the system's sound output."""
