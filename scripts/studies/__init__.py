"""Simulations with known truth, shared by the validation studies, the benchmarks and the tests."""
