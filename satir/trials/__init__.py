"""From a trial as its registry gives it to programs that Z3 can check."""
