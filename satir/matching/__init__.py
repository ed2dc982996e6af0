"""From facts and an index to a ranked, explained list of trials."""
