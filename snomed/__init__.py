"""Builds the open terminology. Run `python -m snomed.build` from the repository's root."""
