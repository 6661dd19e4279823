"""The parts of a page through which a register is kept: its files, games, names, events and rules."""
