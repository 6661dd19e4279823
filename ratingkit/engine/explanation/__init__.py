"""A replay's journal, in words and as a table."""
