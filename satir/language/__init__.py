"""What criteria and notes share: mentions, quantities, time, qualifiers, biomarkers and scales."""
