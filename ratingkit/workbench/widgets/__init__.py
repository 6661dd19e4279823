"""The parts that pages are made of. `ratingkit.widgets` has the public names."""
