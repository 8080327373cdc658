"""Folders and sheets of recordings, what is kept of each, and the table of people."""
