"""The rating of the First Internet Backgammon Server."""
