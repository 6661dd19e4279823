"""A backgammon federation's rating."""
