"""Playing a list of games, here or on an executor."""

import contextlib
import re
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, native_player, threads_for
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks, distribute
from plyground._support.progress import Progress
from plyground._support.tables import Tabular
from plyground._support.text import counted

MAX_GAMES = 1_000_000
#: Games are handed over in batches, so that converting them never delays Ctrl-C for long.
_LOCAL_BATCH = 4096
_REMOTE_TASKS = 64
#: A game written in Python may have no end. By default it is drawn after this many moves.
_DEFAULT_MAX_TURNS = 10_000
#: Turns an agent's seed into that of its stream in the second game of a pair.
_SECOND_GAME = int.from_bytes(b"2nd game")


class Pairing(NamedTuple):
    """A game to play. `black` and `white` index the agents, and `number` names its streams."""

    board: _core.Board
    opening: list[Any]
    black: int
    white: int
    number: int


class Record(NamedTuple):
    """What the agents did in a game. `payoff` is Black's utility, or a lone player's score."""

    #: In a game written in Python, each move's place in `_sorted_moves`. Unlike the user's own
    #: values, those always compare and pickle.
    moves: Sequence[int]
    seconds: Sequence[float]
    nodes: list[int]
    payoff: float
    finished: bool
    forfeit: tuple[int, str] | None
    #: Black's and White's numbers of moves, and their seconds. The pickles of 0.1.0 have none.
    clocks: Sequence[tuple[int, float]] = ()
    #: Whether chance played in a game written in Python.
    met_chance: bool = False


def _shares_deals(board: _core.Board) -> bool:
    """Whether games 2k and 2k + 1 both have deal k: common random numbers for a pair."""
    return describe(board).has_chance and describe(board).players == 2


def _opened(pairing: Pairing, seed: int) -> _core.Board:
    """The board on which the agents take over."""
    deal = pairing.number // 2 if _shares_deals(pairing.board) else pairing.number
    board = pairing.board._dealt(seed, deal)
    board.push_moves(pairing.opening)
    return board


def _spelling(move: object) -> str:
    """A move's `repr`, without what differs between processes: addresses and the order of sets."""
    text = repr(move)
    if "frozenset(" in text and isinstance(move, tuple | frozenset):
        parts = list(map(_spelling, move))
        return repr(parts if isinstance(move, tuple) else sorted(parts))
    return re.sub(r" at 0x\w+", "", text) if " at 0x" in text else text


def _sorted_moves(board: _core.Board) -> list[Any]:
    """The legal moves in one order for every process, although `actions` may give a set."""
    return sorted(board.legal_moves(), key=_spelling)


def _python_record(pairing: Pairing, seed: int, played: Any) -> Record:
    moves, seconds, *rest = played
    board, places = _opened(pairing, seed), array("H")
    for move in moves:
        places.append(_sorted_moves(board).index(move))
        board.push(move)
    assert isinstance(board, _core.RulesBoard)
    record = Record(places, array("f", seconds), *rest)
    return record._replace(met_chance=len(board._steps) > board.ply)


def _play_batch(
    agents: Sequence[AgentLike],
    pairings: Sequence[Pairing],
    seed: int,
    max_moves: int | None,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> list[Record]:
    board = pairings[0].board
    players = [native_player(agent, board) for agent in agents]
    games = pairings
    if _shares_deals(board):
        # The extension numbers a game's deal and its agents' streams alike, so the second game of
        # a pair gets streams of its own by entering the players again with other seeds.
        players += [(player, own_seed ^ _SECOND_GAME) for player, own_seed in players]
        games = [
            Pairing(start, line, b + n % 2 * len(agents), w + n % 2 * len(agents), n // 2)
            for start, line, b, w, n in pairings
        ]
    records: list[Any] = []
    _core.play_games(players, games, seed, max_moves, 1, threads, records.append, watch)
    if not describe(board).is_native:
        return [_python_record(p, seed, r) for p, r in zip(pairings, records, strict=True)]
    # As lists, the moves and times of a million games would take gigabytes.
    return [Record(array("H", r[0]), array("f", r[1]), *r[2:]) for r in records]


def max_moves(board: _core.Board, max_turns: int | None) -> int | None:
    """The moves after which a game for two is drawn."""
    default = None if describe(board).is_native else _DEFAULT_MAX_TURNS
    return checks.optional_integer("max_turns", max_turns, 1) or default


def report_endless(records: Sequence[Record], max_turns: int | None) -> None:
    """Warns of games that were cut short by a limit that the user did not set."""
    if max_turns is None and (cut := sum(not record.finished for record in records)):
        checks.warn(
            f"{cut:,} of {counted(len(records), 'game')} had not ended after "
            f"{_DEFAULT_MAX_TURNS:,} moves, which counts as a draw: set this limit with max_turns"
        )


def usable_threads(board: _core.Board, threads: int | None) -> int | None:
    """The user's `threads`, or 1 with a warning if the game cannot use them."""
    if describe(board).is_native:
        return None if threads is None else checks.threads(threads)
    if threads is not None and checks.threads(threads) > 1:
        checks.warn(
            f"threads={threads} is not used, as {describe(board).title} is written in Python and "
            "plays on one thread: give executor= a process pool instead, or --processes"
        )
    return 1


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
    game = Game.from_board(_opened(pairing, seed))
    game.times = dict(enumerate(record.seconds, game.board.ply))
    if describe(game.board).is_native:
        game.board.push_moves(record.moves)
    else:
        for place in record.moves:
            game.board.push(_sorted_moves(game.board)[place])
    for header, agent in zip(game._SIDES.values(), (pairing.black, pairing.white), strict=False):
        game.headers[header] = names[agent]
    if record.forfeit is not None:
        game.resign(Color(record.forfeit[0]), reason=f"forfeit: {record.forfeit[1]}")
    elif not record.finished and describe(game.board).players == 2:
        game.result, game.headers["Termination"] = 0, "cut short by max_turns"
    return game


def move_names(game: Game[Any]) -> list[str]:
    return [game.board.move_name(move) for move in game.moves]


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
