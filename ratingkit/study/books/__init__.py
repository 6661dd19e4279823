"""Studies that only one rating system has."""
