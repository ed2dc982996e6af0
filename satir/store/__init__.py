"""The index: one DuckDB file, replaced whole and never changed in place."""
