"""The Walnut Table: a fictional restaurant whose booking site comes in a sound and a flawed version."""
