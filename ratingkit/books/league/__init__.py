"""An online league's rating, with its prize points."""
