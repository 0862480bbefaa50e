"""Reduces the library's objects to plain values, whose `repr` is the same in every process."""

import enum
from collections.abc import Iterator, Mapping

import numpy as np

import plyground as pg
from support.fingerprint import digest

#: The attributes that 0.1.0 had, by class name. New ones are left out, so they move no digest.
_ATTRIBUTES = {
    "Analysis": "board moves losses",
    "Evaluation": "name scores turns truncated forfeits mean_score mean_turns score_interval "
    "turns_interval nodes_per_move seconds_per_move games",
    "FitResult": "names start weights evaluator history regularization target gain gain_interval "
    "match",
    "Game": "board moves result headers comments times",
    "Labels": "scores moves exact nodes",
    "MatchResult": "names wins draws losses points forfeits score score_interval elo elo_interval "
    "nodes_per_move seconds_per_move games",
    "MoveReview": "ply color played best loss",
    "Picture": "svg",
    "PlayResult": "names start weights evaluator history method gain gain_interval match",
    "RoundRobinResult": "ratings matches",
    "ScoredMove": "move score pv depth exact",
    "SearchResult": "move score pv depth nodes seconds board visits policy passes",
    "Solution": "move score pv nodes seconds board",
    "TournamentResult": "ratings matches forfeits",
    "Verdict": "passed message board depth expected found",
}
_NODE = "index move depth alpha beta score cutoff pruned visits prior path size"
_TIMINGS = ("seconds", "seconds_per_move", "times")
#: Figures that pass through NumPy's or the system's mathematics, whose last digits vary.
_ESTIMATES = ("elo", "gain", "score_interval", "turns_interval", "elo_interval", "gain_interval")


def rounded(value, digits=3):
    """Numbers, or nested lists of them, to a few significant digits."""
    if isinstance(value, list | tuple | np.ndarray):
        return [rounded(item, digits) for item in value]
    return None if value is None else f"{round(float(value), 6) + 0.0:.{digits}g}"


def content(value, *, timings=False):
    """All that a user can read from a value. Only a stored one has `timings` that stay the same."""

    def fields(owner, names):
        return [
            (name, (rounded if name in _ESTIMATES else plain)(getattr(owner, name)))
            for name in names
            if timings or name not in _TIMINGS
        ]

    def plain(item):
        if isinstance(item, enum.Enum | pg.Color):
            return int(item)
        if isinstance(item, np.generic):
            return item.item()
        if item is None or isinstance(item, int | float | str | bytes):
            return item
        if isinstance(item, np.ndarray):
            return item.dtype.name, item.shape, digest(np.ascontiguousarray(item).tobytes())
        if isinstance(item, pg.Board):
            score = item.score if item.game == "lines" else None
            return plain((item.game, item.key(), item.cells, item.turn, item.moves, score))
        if isinstance(item, pg.Node):
            return [(fields(node, _NODE.split()), plain(node.board())) for node in item.walk()]
        if isinstance(item, pg.Evaluator):
            return type(item).__name__, plain(item.weights)
        if isinstance(item, pg.Dataset):
            return plain((len(item), item.num_games, item.start, item.arrays(), item.games()))
        if isinstance(item, Mapping):
            return sorted((repr(plain(key)), plain(entry)) for key, entry in item.items())
        if hasattr(item, "_fields"):
            return fields(item, item._fields)
        if isinstance(item, list | tuple | Iterator):
            return [plain(entry) for entry in item]
        return fields(item, _ATTRIBUTES[type(item).__name__].split())

    return plain(value)
