"""Benchmarks of oddsmith beside its peers. `./dev bench` runs them."""
