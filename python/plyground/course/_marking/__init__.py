"""Marking a class's submissions against an assignment."""
