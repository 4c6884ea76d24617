"""Each format has `parse`, `put` and `drop`. The last two change one key and keep the rest of the text as it is."""
