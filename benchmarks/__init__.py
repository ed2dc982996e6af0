"""SatIR's quality, speed and scale, beside its baselines. docs/benchmarks.md has the commands and the figures."""

from satir.process import tune

tune()  # As the `satir` command does. The baselines run under the same settings.
