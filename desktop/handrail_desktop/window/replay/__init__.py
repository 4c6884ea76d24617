"""One task, opened: its replay and its summary."""
