"""Noticing self-play that teaches little: repeated games, or none of the agent's own moves.

It also notices a threshold for resigning that is never reached.
"""

import math

import numpy as np

from plyground._support import checks
from plyground.data._rows import Columns

#: A long run is judged as soon as it has this many games.
_EARLY_GAMES = 200
_MAX_GAMES = 200_000
#: Counting stops if no game has come twice by the time that a run which is half repeats would show
#: this many. Among n of its games it shows about n * n / games, as in the birthday problem.
_EXPECTED_REPEATS = 20


class Census:
    """Counts the games of a run, a shard at a time, and warns at most once.

    Unless the run is played `at_once`, its games may be varied here and yet repeat another part's.
    """

    def __init__(self, games: int, *, at_once: bool) -> None:
        self._enough = math.isqrt(_EXPECTED_REPEATS * games) if at_once else _MAX_GAMES
        self._distinct: set[int] = set()
        self._games = self._shards = 0
        self._agent_moved = self._warned = self._can_resign = self._looked_lost = False

    @property
    def is_settled(self) -> bool:
        # A shard's games may all differ, and yet be those of every other shard.
        is_varied = self._shards > 1 and self._games == len(self._distinct) >= self._enough
        return self._warned or is_varied or self._games >= _MAX_GAMES

    def add(self, columns: Columns) -> None:
        if self.is_settled:
            return
        positions, actions = columns["position"], columns["action"]
        firsts = np.flatnonzero(columns["ply"] == 0).tolist()
        for first, end in zip(firsts, [*firsts[1:], len(actions)], strict=False):
            self._distinct.add(hash((positions[first:end].tobytes(), int(actions[end - 1]))))
        self._games += len(firsts)
        self._shards += 1
        self._agent_moved |= not columns["opening"].all()
        if "resigned" in columns:
            self._can_resign = True
            self._looked_lost |= bool((columns["resigned"] | columns["would_resign"]).any())
        if self._games >= _EARLY_GAMES:
            self.report()

    def report(self) -> None:
        if self._warned or not self._games:
            return
        if not self._agent_moved:
            self._warned = True
            checks.warn(
                f"the agent chose no move in {self._games:,} games, which were all opening: "
                "raise max_turns, or lower opening_plies or explore"
            )
        elif 2 * len(self._distinct) <= self._games > 2:
            self._warned = True
            checks.warn(
                f"the run repeats itself, with only {len(self._distinct):,} distinct games among "
                f"{self._games:,}: vary them by opening_plies, explore or a temperature. An "
                "agent's own random stream starts again in each part and each task of an executor"
            )
        elif self._can_resign and not self._looked_lost:
            self._warned = True
            checks.warn(f"resign had no effect in {self._games:,} games: no score fell so low")
