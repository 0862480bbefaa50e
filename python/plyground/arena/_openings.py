"""Where the games of a match start."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import is_built_in, native_player, threads_for
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.progress import Progress
from plyground._support.text import counted
from plyground.agents import Agent, AlphaBeta
from plyground.arena._playing import MAX_GAMES
from plyground.evaluators import EvaluatorLike

_BoardT = TypeVar("_BoardT", bound=_core.Board)

#: A board and the moves to play on it first.
Start = tuple[_core.Board, list[Any]]

_MAX_PLIES = 30
#: Openings drawn for each one kept. A sharper judge is worth giving more choice.
_SHALLOW_DRAWS, _JUDGED_DRAWS = 3, 8


def require_two_players(board: _core.Board) -> None:
    if describe(board_checks.board(board)).players == 1:
        raise TypeError(f"{describe(board).title} has one player: use evaluate")


class OpeningFilter(NamedTuple):
    """Picks out the openings whose scores from all its judges add up to the least."""

    judges: list[Agent]
    drawn_per_kept: int
    #: Their length, if not the game's usual one.
    plies: int | None = None

    def lines(
        self,
        board: _core.Board,
        count: int,
        seed: int,
        threads: int | None,
        progress: Callable[[int], None] | None = None,
    ) -> list[list[int]]:
        players = [native_player(judge, board)[0] for judge in self.judges]
        threads = threads_for([*self.judges], threads)
        return _core.balanced_openings(
            board, count, seed, (players, self.drawn_per_kept, self.plies), threads, progress
        )


def shallow_filter(evaluator: EvaluatorLike | None = None) -> OpeningFilter:
    """Judging at an odd and an even depth cancels the advantage of having moved last."""
    return OpeningFilter([AlphaBeta(depth, evaluator) for depth in (1, 2)], _SHALLOW_DRAWS)


def _usual_filter(board: _core.Board) -> OpeningFilter:
    own = describe(board).opening_judge(board)
    if own is None:
        return shallow_filter()
    judge, plies = own
    return OpeningFilter([judge], _JUDGED_DRAWS, plies)


def drawn(
    board: _core.Board,
    count: int,
    seed: int,
    threads: int | None,
    progress: bool = True,
    judge: Agent | None = None,
    plies: int | None = None,
) -> list[list[int]]:
    """Up to `count` lines of play from the board, level and distinct under symmetry."""
    opening_filter = _usual_filter(board)
    if judge is not None:
        opening_filter = OpeningFilter([judge], _JUDGED_DRAWS, opening_filter.plies)
    opening_filter = opening_filter._replace(plies=plies or opening_filter.plies)
    with Progress(count, "openings", enabled=progress) as bar:
        return opening_filter.lines(board, count, seed, threads, bar)


def imbalance(board: _core.Board, opened: _core.Board) -> float:
    """How far from level the usual judges find an opening from `board`."""
    return abs(sum(judge.search(opened).score or 0 for judge in _usual_filter(board).judges))


def openings(
    board: _BoardT,
    count: int,
    *,
    seed: int = 0,
    judge: Agent | None = None,
    plies: int | None = None,
) -> list[_BoardT]:
    """The `count` openings that a match with this seed plays from `board`, as new boards.

    No two are alike under symmetry. Several random ones are drawn for each one kept, and a short
    search keeps the most level: the engine's, in five in a row. There are fewer, with a warning,
    only where the game has no more to offer. In a game with chance each is `board` with a new seed.

    Args:
        board: The starting position.
        count: How many to make.
        seed: Fixes the result.
        judge: A built-in agent to search in its place, such as `gomoku.Engine(nodes=20_000)`.
        plies: Their length, up to 30. Other lengths serve once there are no more of that one.
    """
    require_two_players(board)
    start, count = board_checks.start(board), checks.integer("count", count, 1, MAX_GAMES)
    if not (judge is None or is_built_in(judge)):
        raise TypeError(f"judge must be a built-in agent, not {type(judge).__name__}")
    plies = checks.optional_integer("plies", plies, 1, _MAX_PLIES)
    seed = checks.seed(seed)
    if describe(start).has_chance:
        if judge is not None or plies is not None:
            raise ValueError(
                f"{describe(start).title} has chance, so its games start from seeds and not from "
                "moves: it takes no judge or plies"
            )
        return [board._dealt(seed, pair) for pair in range(count)]
    lines = drawn(start, count, seed, None, judge=judge, plies=plies)
    if len(lines) < count:
        checks.warn(f"this board has only {counted(len(lines), 'opening')}, not {count:,}")
    if plies is not None and (others := sum(len(line) != plies for line in lines)):
        checks.warn(f"too few openings have plies={plies}, so {others:,} have another length")
    boards = [board.copy() for _ in lines]
    for opened, line in zip(boards, lines, strict=True):
        opened.push_moves(line)
    return boards


def given_boards(board: _core.Board, given: Iterable[object], maximum: int) -> list[_core.Board]:
    """Copies of the first of the user's openings, which must have the rules of `board`."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"openings must be a list of boards or games, not {type(given).__name__}")
    boards = []
    for index, item in enumerate(itertools.islice(given, maximum)):
        name = f"openings[{index}]"
        opened = board_checks.unfinished_board(item.board if isinstance(item, Game) else item, name)
        if opened.game != board.game:
            raise TypeError(f"{name} is a board of {opened.game}, not of {board.game}")
        if opened.rules != board.rules:
            raise ValueError(f"{name} has the rules {opened.rules}, but board has {board.rules}")
        boards.append(opened)
    if not boards:
        raise ValueError("openings is empty")
    return boards
