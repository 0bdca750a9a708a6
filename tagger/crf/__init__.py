"""A linear-chain CRF: compiled loops, and an analytic gradient."""
