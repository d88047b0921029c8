"""What every method shares: kernels, randomness, stopping, files and the input schema."""
