"""What release 0.1.0 did, through public names alone. `python -m` on this package records it."""
