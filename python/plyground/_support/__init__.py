"""Checks, files, text, progress and processes. Nothing here knows of games."""
