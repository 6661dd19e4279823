"""A regulation of your own, written as a few formulas."""
