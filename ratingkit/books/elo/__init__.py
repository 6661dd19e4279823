"""Elo's system, with the usual variants."""
