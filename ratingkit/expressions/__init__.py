"""The formula language: its syntax, its compiler and the machine that runs it."""
