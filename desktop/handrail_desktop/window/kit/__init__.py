"""What pages and dialogs are built from. These widgets follow the language and theme, and show text as text."""
