"""The user's folder, the servers that show it, and the widgets."""
