"""A rating by the difference of capitals."""
