"""How many games or positions share each call of a network."""

from collections.abc import Sequence
from typing import Any

from plyground import _core
from plyground._support import checks

USUAL_BATCH, MAX_BATCH = 256, 65_536
#: For the trees and tables of all the games under way. A cache of answers may take as much again.
MAX_BYTES = 4 * 10**9


def checked(batch: Any) -> int:
    return checks.integer("batch", batch, 1, MAX_BATCH)


def affordable(
    agents: Sequence[Any], board: _core.Board, batch: int, threads: int, usual: int
) -> int:
    """The batch for some built-in agents: 1 without a network, and no more than memory allows.

    Nothing is said about the caller's `usual` batch, which the user did not ask for.
    """
    networks = sum(agent._has_network() for agent in agents)
    if not networks:
        if batch not in (1, usual):
            checks.warn("batch has no effect: only MCTS's own search with a network plays batches")
        return 1
    a_game = sum(sorted(agent._bytes_a_game(board) for agent in agents)[-2:])
    groups = 1 if threads == 1 else _core.GROUPS_PER_THREAD * threads
    games = max(1, min(batch, int(MAX_BYTES / (a_game * networks * groups))))
    if games < batch != usual:
        checks.warn(f"batch is cut to {games:,}, as the trees and tables could otherwise pass 4 GB")
    return games
