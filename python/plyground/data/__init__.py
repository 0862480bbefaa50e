"""Self-play, and datasets of positions for machine learning."""

from plyground._support.pickles import publish
from plyground.data._dataset import Dataset
from plyground.data._label import Labels, label
from plyground.data._resignations import Resignations
from plyground.data._selfplay import selfplay

__all__ = ["Dataset", "Labels", "Resignations", "label", "selfplay"]


publish(globals())
