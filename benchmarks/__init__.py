"""SatIR's quality, speed and scale, beside its baselines. docs/benchmarks.md has the commands and the figures."""
