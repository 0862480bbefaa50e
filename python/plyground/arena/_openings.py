"""Where the games of a match start."""

import itertools
import warnings
from collections.abc import Iterable
from typing import TypeVar

from plyground import _checks, _core
from plyground._game import Game
from plyground.arena._fixtures import MAX_GAMES, Fixture
from plyground.evaluators import _for_core

_BoardT = TypeVar("_BoardT", bound=_core.Board)

#: A board and the moves to play on it first.
Start = tuple[_core.Board, list[int]]

_DEFAULT_GAMES = 200


def _drawn(board: _core.Board, count: int, seed: int, threads: int | None) -> list[list[int]]:
    judge = _for_core(None, board)
    return _core.balanced_openings(board, count, seed, judge, _checks.threads(threads))


def openings(board: _BoardT, count: int, seed: int = 0) -> list[_BoardT]:
    """The `count` openings that a match with this seed plays from `board`, as new boards.

    No two are alike under symmetry. Three random ones are drawn for each one kept, and a shallow
    search keeps the most level. There are fewer only where the game has no more to offer.
    """
    start = _checks.unfinished_board(board)
    lines = _drawn(start, _checks.integer("count", count, 1, MAX_GAMES), _checks.seed(seed), None)
    boards = [board.copy() for _ in lines]
    for opened, line in zip(boards, lines, strict=True):
        opened.push_moves(line)
    return boards


def _given(board: _core.Board, given: Iterable[object], most: int) -> list[Start]:
    starts: list[Start] = []
    for index, item in enumerate(itertools.islice(given, most)):
        name = f"openings[{index}]"
        opened = _checks.unfinished_board(item.board if isinstance(item, Game) else item, name)
        if opened.game != board.game:
            raise TypeError(f"{name} is a board of {opened.game}, not of {board.game}")
        starts.append((opened, []))
    if not starts:
        raise ValueError("openings is empty")
    return starts


def starts(
    board: _core.Board,
    games: int | None,
    seed: int,
    given: Iterable[object] | None,
    threads: int | None,
) -> list[Start]:
    """The start of each game: every opening twice running, to be played with either colour."""
    if _checks.board(board).game == "lines":
        raise TypeError("Color Lines has one player: use evaluate")
    games = _checks.optional_integer("games", games, 1, MAX_GAMES)
    if given is None:
        games, board = games or _DEFAULT_GAMES, _checks.unfinished_board(board)
        distinct = [(board, line) for line in _drawn(board, (games + 1) // 2, seed, threads)]
    else:
        distinct = _given(board, given, ((games or MAX_GAMES) + 1) // 2)
        games = games or 2 * len(distinct)
    if games > 2 * len(distinct):
        warnings.warn(
            f"{games} games share only {len(distinct)} openings: agents without randomness will "
            "replay games, which makes the interval too narrow",
            stacklevel=3,
        )
    return [distinct[game // 2 % len(distinct)] for game in range(games)]


def paired(starts: list[Start], a: int, b: int, first_number: int = 0) -> list[Fixture]:
    """The games between agents `a` and `b`, in which `a` has Black in the even ones."""
    return [
        Fixture(board, line, *((b, a) if index % 2 else (a, b)), first_number + index)
        for index, (board, line) in enumerate(starts)
    ]
