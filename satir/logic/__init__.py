"""Formulas over clinical atoms, and their forms as SMT-LIB and as clauses."""
