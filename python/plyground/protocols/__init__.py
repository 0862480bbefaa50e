"""Engine protocols: GTP and NBoard for Othello, and Gomocup for Gomoku.

The agents here make outside engines into players. The `serve_` functions do the reverse.
"""

from plyground._support.pickles import publish
from plyground.protocols._gomocup_agent import GomocupAgent
from plyground.protocols._gomocup_server import serve_gomocup
from plyground.protocols._gtp_agent import GtpAgent
from plyground.protocols._gtp_server import serve_gtp
from plyground.protocols._nboard_agent import NBoardAgent
from plyground.protocols._nboard_server import serve_nboard

__all__ = [
    "GomocupAgent",
    "GtpAgent",
    "NBoardAgent",
    "serve_gomocup",
    "serve_gtp",
    "serve_nboard",
]


publish(globals())
