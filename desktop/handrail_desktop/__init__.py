"""The window, the terminal front end and the command line."""
