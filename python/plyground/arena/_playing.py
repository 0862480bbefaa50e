"""Playing a list of games, here or on an executor."""

import contextlib
import hashlib
import itertools
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, affordable_batch, native_player, threads_for
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks, distribute
from plyground._support.progress import Progress
from plyground._support.tables import Tabular
from plyground._support.text import counted

MAX_GAMES = 1_000_000
#: Games are handed over in chunks, so that converting them never delays Ctrl-C for long.
_MAX_CHUNK = 4096
#: A run is cut into this many tasks for an executor.
_REMOTE_TASKS = 64
#: Threads and batches run empty as a chunk ends, so one played here fills them this many times.
_FILLS_PER_CHUNK = 4
#: A run of unknown length begins with chunks of these sizes, here and on an executor.
_FIRST_CHUNK, _FIRST_TASK = 128, 8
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
    #: The other side's reason, if it forfeits too. Then neither has won, and `payoff` is 0.
    second_forfeit: str | None = None

    def forfeits(self) -> dict[int, str]:
        """The reason of each colour that forfeited."""
        if self.forfeit is None:
            return {}
        color, reason = self.forfeit
        return {color: reason} | ({-color: self.second_forfeit} if self.second_forfeit else {})


def stream_seed(seed: int, stream: tuple[str, int]) -> int:
    """The seed of one part of a run, which is named by its purpose and its number."""
    text = f"{seed} {stream[0]} {stream[1]}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")


def outcome(record: Record) -> int:
    """1, 0 or -1 for Black. A game that was cut short is a draw."""
    return (record.payoff > 0) - (record.payoff < 0) if record.finished else 0


def _shares_deals(board: _core.Board) -> bool:
    """Whether games 2k and 2k + 1 both have deal k: common random numbers for a pair."""
    return describe(board).has_chance and describe(board).players == 2


def opened(pairing: Pairing, seed: int) -> _core.Board:
    """The board on which the agents take over."""
    deal = pairing.number // 2 if _shares_deals(pairing.board) else pairing.number
    board = pairing.board._dealt(seed, deal)
    board.push_moves(pairing.opening)
    return board


def without_addresses(text: str) -> str:
    return re.sub(r" at 0x\w+", "", text) if " at 0x" in text else text


def _spelling(move: object) -> str:
    """A move's `repr`, without what differs between processes: addresses and the order of sets."""
    text = repr(move)
    if "frozenset(" in text and isinstance(move, tuple | frozenset):
        parts = list(map(_spelling, move))
        return repr(parts if isinstance(move, tuple) else sorted(parts))
    return without_addresses(text)


def _sorted_moves(board: _core.Board) -> list[Any]:
    """The legal moves in one order for every process, although `actions` may give a set."""
    return sorted(board.legal_moves(), key=_spelling)


def _push_numbering(board: _core.Board, moves: Iterable[Any]) -> Sequence[int]:
    places = array("H")
    for move in moves:
        places.append(_sorted_moves(board).index(move))
        board.push(move)
    return places


def numbered(board: _core.Board, moves: list[Any]) -> Sequence[int]:
    """A line of play from the board, in the form of a `Record`'s moves."""
    return moves if describe(board).is_native else _push_numbering(board.copy(), moves)


def moves_of(board: _core.Board, numbers: Sequence[int]) -> list[Any]:
    """The line of play that was `numbered`."""
    if describe(board).is_native:
        return list(numbers)
    board, moves = board.copy(), []
    for place in numbers:
        moves.append(_sorted_moves(board)[place])
        board.push(moves[-1])
    return moves


def _python_record(pairing: Pairing, seed: int, played: Any) -> Record:
    moves, seconds, *rest = played
    board = opened(pairing, seed)
    places = _push_numbering(board, moves)
    assert isinstance(board, _core.RulesBoard)
    record = Record(places, array("f", seconds), *rest)
    return record._replace(met_chance=len(board._steps) > board.ply)


def _play_batch(
    agents: Sequence[AgentLike],
    pairings: Sequence[Pairing],
    seed: int,
    max_moves: int | None,
    threads: int,
    batch: int = 1,
    watch: Callable[[int], None] | None = None,
    sink: Callable[[Record], None] | None = None,
) -> list[Record]:
    """The records of a chunk of games. `sink` gets each once it and all before it have ended."""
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
    records: list[Record] = []
    is_native = describe(board).is_native

    def keep(played: Any) -> None:
        if is_native:
            # As lists, the moves and times of a million games would take gigabytes.
            records.append(Record(array("H", played[0]), array("f", played[1]), *played[2:]))
        else:
            records.append(_python_record(pairings[len(records)], seed, played))
        if sink is not None:
            sink(records[-1])

    _core.play_games(players, games, seed, max_moves, batch, threads, keep, watch)
    return records


def play_one(
    agents: Sequence[AgentLike],
    pairing: Pairing,
    seed: int,
    max_moves: int | None,
    watch: Callable[[int], None],
) -> Record:
    """One game, on the calling thread. It is the same as it would be among others."""
    own_agents, chunk = _with_own_agents(agents, [pairing])
    return _play_batch(own_agents, chunk, seed, max_moves, 1, watch=watch)[0]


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


def check_players(agents: list[AgentLike], board: _core.Board, executor: object) -> None:
    """Refuses at once what would otherwise fail only after the openings are drawn."""
    distribute.check(executor)
    for agent in agents:
        native_player(agent, board_checks.board(board))


def _chunks(pairings: Iterable[Pairing], minimum: int, is_remote: bool) -> Iterator[list[Pairing]]:
    """Where the length is not known, as in a test that may stop, chunks grow as the run does."""
    rest, taken = iter(pairings), 0
    while True:
        if isinstance(pairings, Sized):
            size = -(-len(pairings) // _REMOTE_TASKS) if is_remote else _MAX_CHUNK
        elif is_remote:
            size = max(_FIRST_TASK, taken // _REMOTE_TASKS)
        else:
            size = max(_FIRST_CHUNK, taken // 2)
        if not (chunk := list(itertools.islice(rest, max(minimum, min(size, _MAX_CHUNK))))):
            return
        taken += len(chunk)
        yield chunk


def _with_own_agents(
    agents: Sequence[AgentLike], chunk: list[Pairing]
) -> tuple[list[AgentLike], list[Pairing]]:
    """A chunk with only the agents that play in it, as a task has to carry them."""
    playing = sorted({side for pairing in chunk for side in (pairing.black, pairing.white)})
    place = {agent: index for index, agent in enumerate(playing)}
    renumbered = [p._replace(black=place[p.black], white=place[p.white]) for p in chunk]
    return [agents[agent] for agent in playing], renumbered


def play_each(
    agents: list[AgentLike],
    pairings: Iterable[Pairing],
    seed: int,
    sink: Callable[[Record], None],
    bar: Progress,
    *,
    max_moves: int | None,
    threads: int | None,
    executor: distribute.Executor | None,
    batch: int = 1,
) -> None:
    """Hands the record of each pairing to `sink`, in order. An exception from it ends the run."""
    rest = iter(pairings)
    if (first := next(rest, None)) is None:
        return
    pairings = pairings if isinstance(pairings, Sized) else itertools.chain([first], rest)
    threads = threads_for(agents, 1 if executor is not None and threads is None else threads)
    batch = affordable_batch(agents, first.board, batch, threads, 1)
    # Each side of a game may have a network, and each network has a batch of games.
    in_flight = batch * min(2, len(agents)) if batch > 1 else 1
    if executor is None:
        for chunk in _chunks(pairings, _FILLS_PER_CHUNK * max(in_flight, threads), False):
            _play_batch(agents, chunk, seed, max_moves, threads, batch, bar, sink)
            bar.finish_batch(len(chunk))
        return
    tasks = (
        (*_with_own_agents(agents, chunk), seed, max_moves, threads, batch)
        for chunk in _chunks(pairings, max(in_flight, threads), True)
    )
    with contextlib.closing(distribute.results_in_order(executor, _play_batch, tasks)) as results:
        for records in results:
            for record in records:
                sink(record)
            bar.finish_batch(len(records))


def play(
    agents: list[AgentLike],
    pairings: Sequence[Pairing],
    seed: int,
    *,
    max_moves: int | None = None,
    threads: int | None = None,
    executor: distribute.Executor | None = None,
    batch: int = 1,
    progress: bool = True,
    played: Sequence[Record] = (),
    sink: Callable[[Record], None] | None = None,
) -> list[Record]:
    """The record of each pairing, in order. They are the same wherever they are played.

    `played` has the records of the first pairings, and `sink` is told of each new one.
    """
    distribute.check(executor)
    for agent in agents:
        checks.function("an agent", agent)
    records = list(played)

    def keep(record: Record) -> None:
        records.append(record)
        if sink is not None:
            sink(record)

    with Progress(len(pairings), "games", enabled=progress) as bar:
        bar.finish_batch(len(played))
        play_each(
            agents,
            pairings[len(played) :],
            seed,
            keep,
            bar,
            max_moves=max_moves,
            threads=threads,
            executor=executor,
            batch=batch,
        )
    return records


def to_game(pairing: Pairing, record: Record, names: Sequence[str], seed: int) -> Game[Any]:
    """The whole game, with its opening, its players' names and their times."""
    game = Game.from_board(opened(pairing, seed))
    game.times = dict(enumerate(record.seconds, game.board.ply))
    game.board.push_moves(moves_of(game.board, record.moves))
    for header, agent in zip(game._SIDES.values(), (pairing.black, pairing.white), strict=False):
        game.headers[header] = names[agent]
    if record.second_forfeit is not None:
        game.result, game.headers["Termination"] = 0, "both sides forfeit"
    elif record.forfeit is not None:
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
