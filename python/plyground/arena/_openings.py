"""Where the games of a match start."""

import itertools
import warnings
from collections.abc import Iterable
from typing import TypeVar

from plyground import _checks, _core, _games
from plyground._game import Game
from plyground._progress import Progress
from plyground.arena._fixtures import MAX_GAMES, Fixture
from plyground.evaluators import _for_core

_BoardT = TypeVar("_BoardT", bound=_core.Board)

#: A board and the moves to play on it first.
Start = tuple[_core.Board, list[int]]

_DEFAULT_GAMES = 200


def require_duel(board: _core.Board) -> None:
    if _games.is_solitaire(_checks.board(board)):
        raise TypeError("Color Lines has one player: use evaluate")


def _drawn(
    board: _core.Board, count: int, seed: int, threads: int | None, progress: bool = True
) -> list[list[int]]:
    judge = _for_core(None, board)
    with Progress(count, "openings", enabled=progress) as bar:
        return _core.balanced_openings(board, count, seed, judge, _checks.threads(threads), bar)


def openings(board: _BoardT, count: int, *, seed: int = 0) -> list[_BoardT]:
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


def given_boards(board: _core.Board, given: Iterable[object], most: int) -> list[_core.Board]:
    """Copies of the first of the user's openings, which must have the rules of `board`."""
    boards = []
    for index, item in enumerate(itertools.islice(given, most)):
        name = f"openings[{index}]"
        opened = _checks.unfinished_board(item.board if isinstance(item, Game) else item, name)
        if opened.game != board.game:
            raise TypeError(f"{name} is a board of {opened.game}, not of {board.game}")
        if opened.rules != board.rules:
            raise ValueError(f"{name} has the rules {opened.rules}, but board has {board.rules}")
        boards.append(opened)
    if not boards:
        raise ValueError("openings is empty")
    return boards


def starts(
    board: _core.Board,
    games: int | None,
    seed: int,
    given: Iterable[object] | None,
    threads: int | None,
    *,
    progress: bool = True,
) -> list[Start]:
    """The start of each game: every opening twice running, to be played with either colour."""
    require_duel(board)
    games = _checks.optional_integer("games", games, 1, MAX_GAMES)
    if given is None:
        games, board = games or _DEFAULT_GAMES, _checks.unfinished_board(board)
        lines = _drawn(board, (games + 1) // 2, seed, threads, progress)
        distinct, different = [(board, line) for line in lines], len(lines)
    else:
        boards = given_boards(board, given, ((games or MAX_GAMES) + 1) // 2)
        games = games or 2 * len(boards)
        distinct, different = [(b, []) for b in boards], len({b.key() for b in boards})
    if games > 2 * different:
        warnings.warn(
            f"{games} games share only {different} openings: agents without randomness will "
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
