"""The one path that every effect takes."""
