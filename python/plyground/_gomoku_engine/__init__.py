"""Gomoku's engine, its network and its solver, which `plyground.gomoku` exports."""
