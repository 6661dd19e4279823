"""Readers and writers of users' files, and the checks on what is read."""
