"""Real Kubernetes control planes on loopback, with a stand-in for their kubelets. Tests and benchmarks share it."""
