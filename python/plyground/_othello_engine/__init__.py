"""The Python side of the Othello engine and solver. `plyground.othello` has the public names."""
