"""Glickman's Glicko-2."""
