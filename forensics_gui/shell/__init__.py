"""The main window: its menus, side bar and status bar."""
