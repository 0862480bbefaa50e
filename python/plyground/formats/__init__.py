"""Game files: reading and writing them in the formats that people already use.

>>> import plyground as pg
>>> [game] = pg.formats.loads("1. F5 D6  2. C3")
>>> pg.formats.dumps([game], "transcript")
'f5d6c3\\n'
"""

from plyground._support.pickles import publish
from plyground.formats._catalogue import FORMATS
from plyground.formats._reading import iter_games, load, loads
from plyground.formats._writing import dumps, save

__all__ = ["FORMATS", "dumps", "iter_games", "load", "loads", "save"]


publish(globals())
