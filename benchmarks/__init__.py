"""ESL Lab's benchmarks: `python -m benchmarks`. A section is a module whose `measure` yields tables."""
