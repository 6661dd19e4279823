"""Freezing a calculation and verifying it, and the pins that go into its report."""
