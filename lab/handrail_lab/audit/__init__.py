"""One look at a page, for what would keep an agent from working it."""
