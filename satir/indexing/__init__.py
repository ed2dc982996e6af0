"""Bringing an index up to date with the trials that it is given."""
