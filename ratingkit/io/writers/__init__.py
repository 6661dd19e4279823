"""Histories and tables written as files."""
