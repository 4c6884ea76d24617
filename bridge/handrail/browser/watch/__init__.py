"""Tabs, steps, pictures, challenges and evidence."""
