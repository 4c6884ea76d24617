"""Runs any agent on a practice task, and keeps what came of it."""
