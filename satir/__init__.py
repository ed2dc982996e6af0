"""SatIR finds the clinical trials that a patient can join, and shows why."""
