"""Playing a list of games, here or on an executor."""

import contextlib
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, native_player, threads_for
from plyground._base.game import Game
from plyground._core import Color
from plyground._support import checks, distribute
from plyground._support.progress import Progress
from plyground._support.tables import Tabular

MAX_GAMES = 1_000_000
#: Games are handed over in batches, so that converting them never delays Ctrl-C for long.
_LOCAL_BATCH = 4096
_REMOTE_TASKS = 64


class Pairing(NamedTuple):
    """A game to play. `black` and `white` index the agents, and `number` names its streams."""

    board: _core.Board
    opening: list[int]
    black: int
    white: int
    number: int


class Record(NamedTuple):
    """What the agents did in a game. `payoff` is Black's result, or a lone player's score."""

    moves: Sequence[int]
    seconds: Sequence[float]
    nodes: list[int]
    payoff: float
    finished: bool
    forfeit: tuple[int, str] | None


def _play_batch(
    agents: Sequence[AgentLike],
    pairings: Sequence[Pairing],
    seed: int,
    max_moves: int | None,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> list[Record]:
    players = [native_player(agent, pairings[0].board) for agent in agents]
    records = _core.play_games(players, pairings, seed, max_moves, threads, watch)
    # As lists, the moves and times of a million games would take gigabytes.
    return [Record(array("H", r[0]), array("f", r[1]), *r[2:6]) for r in records]


def check_players(agents: list[AgentLike], board: _core.Board, executor: object) -> None:
    """Refuses at once what would otherwise fail only after the openings are drawn."""
    distribute.check(executor)
    for agent in agents:
        native_player(agent, board_checks.board(board))


def play(
    agents: list[AgentLike],
    pairings: Sequence[Pairing],
    seed: int,
    *,
    max_moves: int | None = None,
    threads: int | None = None,
    executor: distribute.Executor | None = None,
    progress: bool = True,
) -> list[Record]:
    """The record of each pairing, in order. They are the same wherever they are played."""
    distribute.check(executor)
    for agent in agents:
        checks.function("an agent", agent)
    with Progress(len(pairings), "games", enabled=progress) as bar:
        if executor is None:
            size, threads = _LOCAL_BATCH, threads_for(agents, threads)
        else:
            size = min(_LOCAL_BATCH, -(-len(pairings) // _REMOTE_TASKS))
            threads = 1 if threads is None else checks.threads(threads)
        tasks = (
            (agents, pairings[start : start + size], seed, max_moves, threads)
            for start in range(0, len(pairings), size)
        )
        batches = (
            (_play_batch(*task, bar) for task in tasks)
            if executor is None
            else distribute.results_in_order(executor, _play_batch, tasks)
        )
        records: list[Record] = []
        with contextlib.closing(batches):
            for batch in batches:
                records += batch
                bar.finish_batch(len(batch))
        return records


def to_game(pairing: Pairing, record: Record, names: Sequence[str], seed: int) -> Game[Any]:
    """The whole game, with its opening, its players' names and their times."""
    game = Game.from_board(pairing.board._dealt(seed, pairing.number))
    game.board.push_moves(pairing.opening)
    game.times = dict(enumerate(record.seconds, game.board.ply))
    game.board.push_moves(record.moves)
    for header, agent in zip(game._SIDES.values(), (pairing.black, pairing.white), strict=False):
        game.headers[header] = names[agent]
    if record.forfeit is not None:
        game.resign(Color(record.forfeit[0]), reason=f"forfeit: {record.forfeit[1]}")
    return game


def move_names(game: Game[Any]) -> list[str]:
    return [game.board.move_name(move) for move in game.moves]


def counted(games: int) -> str:
    return f"{games:,} game{'' if games == 1 else 's'}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"


class PlayedGames(Tabular):
    """A result that keeps its pairings and their records, to rebuild the games on request."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_fixtures" in state:  # As 0.1.0 called them.
            self._pairings: list[Pairing] = self.__dict__.pop("_fixtures")
