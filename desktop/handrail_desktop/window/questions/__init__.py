"""The dialogs that put questions to the person."""
