"""A class's files, as a course system hands them over, sorted by student."""

from plyground.course._submissions._finding import collected, handed_in
from plyground.course._submissions._submission import Submission

__all__ = ["Submission", "collected", "handed_in"]
