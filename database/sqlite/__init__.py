"""All that is particular to SQLite: connections, format upgrades, triggers and encryption."""
