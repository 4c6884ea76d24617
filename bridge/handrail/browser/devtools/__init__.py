"""Finds, starts and ends the browser, and speaks its protocol."""
