"""Games between students' agents, and how their forfeits are told."""

import collections
import re
from collections.abc import Iterable, Sequence

from plyground import agents
from plyground._base.agent import is_built_in
from plyground._core import Board, Color, Forfeit
from plyground._support.cancellation import watcher
from plyground.agents import AgentLike
from plyground.arena import _playing
from plyground.arena._playing import Pairing, Record
from plyground.course._running._process import Conditions
from plyground.course._running._student import ProcessAgent

#: A good agent would play Color Lines for hours.
DEFAULT_SINGLE_PLAYER_TURNS = 500
_MAX_REASONS_SHOWN = 3
_SAMPLED_GAMES = 8
#: Moves and figures, which differ each time that one mistake is made. A line's number does not.
_PARTICULARS = re.compile(r"(?<!line )(?<!cell )-?\b[a-z]?\d[\d.]*")


def _with_second_forfeit(
    record: Record, pairing: Pairing, players: Sequence[AgentLike], seed: int
) -> Record:
    """A side wins by forfeit only if it can play, so one that has not yet moved is asked to."""
    if record.forfeit is None or pairing.black == pairing.white:
        return record
    side = int(record.forfeit[0] == Color.BLACK)
    winner = players[(pairing.black, pairing.white)[side]]
    if record.clocks[side][0] or is_built_in(winner):
        return record
    board = _playing.opened(pairing, seed)
    board.push_moves(_playing.moves_of(board, record.moves))
    try:
        winner(board)
    except Forfeit as error:
        return record._replace(payoff=0.0, second_forfeit=str(error))
    return record


def play(
    players: Sequence[AgentLike], pairing: Pairing, max_moves: int | None, conditions: Conditions
) -> Record:
    """One game. The students are seeded anew, so it does not depend on those before it."""
    for player in (players[pairing.black], players[pairing.white]):
        if isinstance(player, ProcessAgent):
            player.load()
            player.seed = _playing.stream_seed(conditions.seed, ("game", pairing.number))
    watch = watcher(conditions.stop)
    record = _playing.play_one(players, pairing, conditions.seed, max_moves, watch)
    return _with_second_forfeit(record, pairing, players, conditions.seed)


def moves_per_game(board: Board, max_moves: int | None) -> float:
    """The mean length of random games for two, which are seldom shorter than good ones."""
    pairings = [Pairing(board, [], 0, 0, number) for number in range(_SAMPLED_GAMES)]
    records = _playing.play(
        [agents.Random()], pairings, 0, max_moves=max_moves, threads=1, progress=False
    )
    return sum(len(record.moves) for record in records) / len(records)


def tallied(reasons: Iterable[str]) -> list[tuple[str, int]]:
    """The commonest mistakes, each as the first reason given for it, with how often it was made."""
    alike = collections.defaultdict(list)
    for reason in reasons:
        alike[_PARTICULARS.sub("", reason)].append(reason)
    tally = sorted(((same[0], len(same)) for same in alike.values()), key=lambda each: -each[1])
    rest = sum(count for _, count in tally[_MAX_REASONS_SHOWN:])
    return tally[:_MAX_REASONS_SHOWN] + [("other reasons", rest)] * bool(rest)
