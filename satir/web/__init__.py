"""The workbench: a page for research coordinators, and the JSON API behind it."""
