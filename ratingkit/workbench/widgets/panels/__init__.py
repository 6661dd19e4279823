"""A panel for each notebook."""
