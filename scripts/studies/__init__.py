"""Simulated and public data, shared by the validation studies, the benchmarks and the tests."""
