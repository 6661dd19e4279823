"""A rating list as a static website."""
