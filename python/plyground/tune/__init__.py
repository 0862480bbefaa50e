"""Tuning an evaluator's weights: by playing matches, or by fitting them to a dataset."""

from plyground._support.pickles import publish
from plyground.tune._by_play import by_play
from plyground.tune._fit import fit
from plyground.tune._results import Epoch, FitResult, PlayResult, Step

__all__ = ["Epoch", "FitResult", "PlayResult", "Step", "by_play", "fit"]


publish(globals())
