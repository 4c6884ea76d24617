"""The front end without Qt: words for a person, or JSON lines for a program that speaks for one."""
