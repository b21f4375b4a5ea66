"""Benchmarks beside the peers. docs/benchmarks.md has their commands and current figures."""
