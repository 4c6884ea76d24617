"""Connects assistants such as Claude Code, through their own settings."""
