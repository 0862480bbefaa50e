"""Three games written with `pg.Rules`, each short enough to read in class."""

from plyground._support.pickles import publish
from plyground.examples._connect_four import ConnectFour
from plyground.examples._nim import Nim
from plyground.examples._pig import Pig

__all__ = ["ConnectFour", "Nim", "Pig"]


publish(globals())
