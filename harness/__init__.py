"""What tests and benchmarks share: a live graph, simulated trials, and independent judges."""
