"""The games of a match: where each starts, and which of them are independent trials."""

import collections
from collections.abc import Hashable, Iterable, Sequence, Sized
from typing import NamedTuple

from plyground import _core
from plyground._base import board_checks
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.text import counted
from plyground.arena import _openings
from plyground.arena._openings import Start
from plyground.arena._playing import MAX_GAMES, Pairing, Record

_DEFAULT_GAMES = 200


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


def schedule(
    board: _core.Board,
    games: int | None,
    seed: int,
    given: Iterable[object] | None,
    threads: int | None,
    *,
    progress: bool = True,
) -> Schedule:
    """The games from `given` openings or from drawn ones. Chance needs none: seeds vary a game."""
    games = checks.optional_integer("games", games, 1, MAX_GAMES)
    has_chance = describe(board).has_chance
    if given is None:
        games, board = games or _DEFAULT_GAMES, board_checks.start(board)
        count = (games + 1) // 2
        lines = [[]] if has_chance else _openings.drawn(board, count, seed, threads, progress)
        openings: list[Start] = [(board, line) for line in lines]
        keys = [OpeningKey(index, index) for index in range(len(lines))]
    else:
        boards = _given(board, given, games)
        games = games or 2 * len(boards)
        openings, keys = [(opened, []) for opened in boards], list(map(_key, boards))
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


def _key(board: _core.Board) -> OpeningKey:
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


def _course(record: Record) -> Hashable:
    """The same for games that went alike from one position. Chance makes each game a new one."""
    return id(record) if record.met_chance else (bytes(record.moves), record.payoff)


def trials(keys: Sequence[OpeningKey] | None, records: Sequence[Record]) -> list[int] | None:
    """The trial that each pair of games belongs to, or None if each is one of its own.

    If a position always led to the same two games, they are one trial. If not, the agents have
    randomness, and each visit is a new one, even where two agree by luck. Visits to its symmetries
    join those trials, since ties that break another way make no new opening.
    """
    if keys is None:
        return None
    firsts: dict[Hashable, Hashable] = {}
    varied = set()
    for game, record in enumerate(records):
        position, course = keys[game // 2].exact, _course(record)
        if firsts.setdefault((position, game % 2), course) != course:
            varied.add(position)
    visits: collections.Counter[Hashable] = collections.Counter()
    numbers: dict[Hashable, int] = {}
    found = []
    for position, canonical in keys:
        visits[position] += position in varied
        found.append(numbers.setdefault((canonical, max(1, visits[position])), len(numbers)))
    return found


def report_repeats(keys: Sequence[OpeningKey] | None, matches: Sequence[Sequence[Record]]) -> None:
    """Warns if most games repeat an earlier one of their match."""
    if keys is None:
        return
    games = sum(map(len, matches))
    different = sum(
        len({(keys[game // 2].exact, game % 2, _course(r)) for game, r in enumerate(records)})
        for records in matches
    )
    if 2 * different <= games:
        checks.warn(
            f"only {different:,} of the {games:,} games differ, and the rest repeat them move for "
            "move: play fewer, or give more openings"
        )
