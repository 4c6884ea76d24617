"""The companion extension. This folder is what the browser loads."""
