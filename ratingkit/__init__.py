"""A workbench for people who run Elo-style ratings."""
