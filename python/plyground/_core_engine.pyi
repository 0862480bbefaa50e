"""The part of the extension that holds the Othello engine and solver."""
