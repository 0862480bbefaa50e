"""The games of a match: where each starts, and which of them are independent trials."""

import functools
import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from typing import NamedTuple

from plyground import _core
from plyground._base import board_checks
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.text import counted
from plyground.arena import _openings
from plyground.arena._checkpoint import Checkpoint
from plyground.arena._openings import Start
from plyground.arena._playing import MAX_GAMES, Pairing, Record, stream_seed

_DEFAULT_GAMES = 200
#: A run of unknown length draws this many openings at a time, while most of them are new.
_BLOCK = 64


class OpeningKey(NamedTuple):
    """What tells one opening from another. Symmetries share only the canonical key."""

    exact: Hashable
    canonical: Hashable


class Schedule(NamedTuple):
    """The start of each game: every opening twice running, to be played with either colour."""

    starts: list[Start]
    #: The key of each pair's opening, or None if no two are alike.
    keys: list[OpeningKey] | None

    def pairings(self, a: int, b: int, first_number: int = 0) -> list[Pairing]:
        """The games between agents `a` and `b`, in which `a` has Black in the even ones."""
        return [
            Pairing(board, line, *((b, a) if index % 2 else (a, b)), first_number + index)
            for index, (board, line) in enumerate(self.starts)
        ]


def checked_starts(
    board: _core.Board, given: Iterable[object] | None, games: int | None
) -> tuple[_core.Board, list[_core.Board] | None]:
    """The board to draw openings from, and those of the user's that take their place."""
    if given is None:
        return board_checks.start(board), None
    return board, _given(board, given, games)


def even(games: int) -> int:
    """The games for a pair of agents that is to be rated fairly."""
    if games % 2:
        checks.warn(
            f"games={games} is odd, so each pair plays {games + 1}, to have every opening with "
            "either colour"
        )
    return games + games % 2


def length(games: int | None, given: list[_core.Board] | None) -> int:
    """The games of a match, whether or not the user has said."""
    return games or (2 * len(given) if given else _DEFAULT_GAMES)


def schedule(
    board: _core.Board,
    games: int,
    seed: int,
    given: list[_core.Board] | None,
    threads: int | None,
    checkpoint: Checkpoint,
    *,
    progress: bool = True,
) -> Schedule:
    """The games from `given` openings or from drawn ones. Chance needs none: seeds vary a game."""
    has_chance = describe(board).has_chance
    if given is None:
        draw = functools.partial(_openings.drawn, board, (games + 1) // 2, seed, threads, progress)
        lines = [[]] if has_chance else checkpoint.openings(draw)
        openings: list[Start] = [(board, line) for line in lines]
        keys = [OpeningKey(index, index) for index in range(len(lines))]
    else:
        openings, keys = [(opened, []) for opened in given], list(map(opening_key, given))
    starts = [openings[game // 2 % len(openings)] for game in range(games)]
    different = len({key.canonical for key in keys})
    if games <= 2 * different:
        return Schedule(starts, None)
    if not has_chance:
        checks.warn(
            f"{games:,} games share only {counted(different, 'opening')}: the interval counts "
            "once an opening's symmetries, and the games that agents without randomness replay"
        )
    return Schedule(starts, [keys[pair % len(keys)] for pair in range((games + 1) // 2)])


def endless(
    board: _core.Board,
    seed: int,
    given: list[_core.Board] | None,
    threads: int | None,
    checkpoint: Checkpoint,
) -> Iterator[tuple[Start, OpeningKey]]:
    """Openings for a run of unknown length. They come round again once there are no more."""
    if given is None and not describe(board).has_chance:
        return itertools.cycle(_drawn_as_needed(board, seed, threads, checkpoint))
    return itertools.cycle(((opened, []), opening_key(opened)) for opened in given or [board])


def _drawn_as_needed(
    board: _core.Board, seed: int, threads: int | None, checkpoint: Checkpoint
) -> Iterator[tuple[Start, OpeningKey]]:
    """Distinct openings, in blocks that are each filtered on their own.

    Blocks grow when they bring few new openings, since a larger draw goes on to longer ones. Those
    tend to be more lopsided, so they must be as level as some opening of the first block.
    """
    seen: set[Hashable] = set()
    first: list[_core.Board] = []
    size = _BLOCK
    worst = functools.cache(lambda: max(_openings.imbalance(board, opened) for opened in first))
    for block in itertools.count():
        own_seed, new, level = stream_seed(seed, ("openings", block)), 0, 0
        draw = functools.partial(_openings.drawn, board, size, own_seed, threads, progress=False)
        lines = checkpoint.openings(draw)
        for line in lines:
            opened = board.copy()
            opened.push_moves(line)
            if not block:
                first.append(opened)
            if (key := opening_key(opened)).canonical not in seen:
                seen.add(key.canonical)
                new += 1
                if size == _BLOCK or _openings.imbalance(board, opened) <= worst():
                    level += 1
                    yield (board, line), key
        if len(lines) < size or (new and not level):
            return
        if 2 * new < size:
            size *= 2


def opening_key(board: _core.Board) -> OpeningKey:
    if isinstance(board, _core.RulesBoard):
        # The key of a state that hides its contents is made from its moves alone.
        return OpeningKey(board.state, board.state)
    return OpeningKey(board.key(), board.canonical_key())


def _given(board: _core.Board, given: Iterable[object], games: int | None) -> list[_core.Board]:
    """The user's openings that the games need, with a warning for what goes unused."""
    boards = _openings.given_boards(board, given, ((games or MAX_GAMES) + 1) // 2)
    if isinstance(given, Sized) and len(given) > len(boards):
        checks.warn(
            f"only the first {len(boards):,} of the {len(given):,} openings are played, as each "
            "takes two games"
        )
    earlier = (opened.rewound(board.ply) for opened in boards if opened.ply >= board.ply)
    if not _is_usual_start(board) and board not in earlier:
        checks.warn("the position on board is not used: with openings, it gives only the rules")
    return list(map(_with_its_deal, boards))


def _is_usual_start(board: _core.Board) -> bool:
    if isinstance(board, _core.RulesBoard):
        return board.key() == _core.RulesBoard(board.rules, board.rules.initial(), board.seed).key()
    return board == describe(board).new_board(**board.rules)


def _with_its_deal(board: _core.Board) -> _core.Board:
    """An opening keeps what chance did before the first move, which a game would draw again."""
    if isinstance(board, _core.RulesBoard) and board._steps and not board.ply:
        return _core.RulesBoard(board.rules, board.state, board.seed)
    return board


def course(record: Record) -> Hashable:
    """The same for games that went alike from one position. Chance makes each game a new one."""
    return id(record) if record.met_chance else (bytes(record.moves), record.payoff)


class Trials:
    """Sorts pairs of games into independent trials, as they come.

    If a position always led to the same two games, they are one trial. If not, the agents have
    randomness, and each visit is a new one, even where two agree by luck. Visits to its symmetries
    join those trials, since ties that break another way make no new opening.
    """

    def __init__(self) -> None:
        self._firsts: dict[Hashable, Sequence[Hashable]] = {}
        self._visits: dict[Hashable, list[int]] = {}
        self._varied: set[Hashable] = set()
        #: Each pair's trial: its opening under symmetry, and which visit to that it stands for.
        self._labels: list[tuple[Hashable, int]] = []
        self._begun: set[tuple[Hashable, int]] = set()

    def add(self, key: OpeningKey, courses: Sequence[Hashable]) -> list[int]:
        """Takes the next pair, or a lone game. Returns the pairs now seen to begin a trial."""
        visits = self._visits.setdefault(key.exact, [])
        first, begun = len(visits), []
        visits.append(len(self._labels))
        self._labels.append((key.canonical, 0))
        earlier = self._firsts.setdefault(key.exact, courses)
        if key.exact not in self._varied:
            if any(one != other for one, other in zip(earlier, courses, strict=False)):
                self._varied.add(key.exact)
                first = 0
            elif first:
                return []
        for visit in range(first, len(visits)):
            self._labels[visits[visit]] = label = (key.canonical, visit)
            if label not in self._begun:
                self._begun.add(label)
                begun.append(visits[visit])
        return begun

    def numbers(self) -> list[int]:
        """The trial that each pair belongs to."""
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(label, len(numbers)) for label in self._labels]


def trials(keys: Sequence[OpeningKey] | None, records: Sequence[Record]) -> list[int] | None:
    """The trial that each pair of games belongs to, or None if each is one of its own."""
    if keys is None:
        return None
    found = Trials()
    for pair, key in enumerate(keys):
        found.add(key, tuple(map(course, records[2 * pair : 2 * pair + 2])))
    return found.numbers()


def report_repeats(keys: Sequence[OpeningKey] | None, matches: Sequence[Sequence[Record]]) -> None:
    """Warns if most games repeat an earlier one of their match."""
    if keys is None:
        return
    games = sum(map(len, matches))
    different = sum(
        len({(keys[game // 2].exact, game % 2, course(r)) for game, r in enumerate(records)})
        for records in matches
    )
    if 2 * different <= games:
        checks.warn(
            f"only {different:,} of the {games:,} games differ, and the rest repeat them move for "
            "move: play fewer, or give more openings"
        )
