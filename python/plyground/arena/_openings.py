"""Where the games of a match start."""

import itertools
import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import is_built_in, native_player, threads_for
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.agents import Agent, AlphaBeta
from plyground.arena._playing import MAX_GAMES, Pairing
from plyground.evaluators import EvaluatorLike

_BoardT = TypeVar("_BoardT", bound=_core.Board)

#: A board and the moves to play on it first.
Start = tuple[_core.Board, list[int]]

_DEFAULT_GAMES = 200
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


def _drawn(
    board: _core.Board,
    count: int,
    seed: int,
    threads: int | None,
    progress: bool = True,
    judge: Agent | None = None,
    plies: int | None = None,
) -> list[list[int]]:
    opening_filter = _usual_filter(board)
    if judge is not None:
        opening_filter = OpeningFilter([judge], _JUDGED_DRAWS, opening_filter.plies)
    opening_filter = opening_filter._replace(plies=plies or opening_filter.plies)
    with Progress(count, "openings", enabled=progress) as bar:
        return opening_filter.lines(board, count, seed, threads, bar)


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
    search keeps the most level: the engine's, in five in a row. There are fewer only where the
    game has no more to offer.

    Args:
        board: The starting position.
        count: How many to make.
        seed: Fixes the result.
        judge: A built-in agent to search in its place, such as `gomoku.Engine(nodes=20_000)`.
        plies: Their length, up to 30. Other lengths serve once there are no more of that one.
    """
    start, count = (
        board_checks.unfinished_board(board),
        checks.integer("count", count, 1, MAX_GAMES),
    )
    if not (judge is None or is_built_in(judge)):
        raise TypeError(f"judge must be a built-in agent, not {type(judge).__name__}")
    require_two_players(start)
    plies = checks.optional_integer("plies", plies, 1, _MAX_PLIES)
    lines = _drawn(start, count, checks.seed(seed), None, judge=judge, plies=plies)
    boards = [board.copy() for _ in lines]
    for opened, line in zip(boards, lines, strict=True):
        opened.push_moves(line)
    return boards


def given_boards(board: _core.Board, given: Iterable[object], maximum: int) -> list[_core.Board]:
    """Copies of the first of the user's openings, which must have the rules of `board`."""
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
    require_two_players(board)
    games = checks.optional_integer("games", games, 1, MAX_GAMES)
    if given is None:
        games, board = games or _DEFAULT_GAMES, board_checks.unfinished_board(board)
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


def paired(starts: list[Start], a: int, b: int, first_number: int = 0) -> list[Pairing]:
    """The games between agents `a` and `b`, in which `a` has Black in the even ones."""
    return [
        Pairing(board, line, *((b, a) if index % 2 else (a, b)), first_number + index)
        for index, (board, line) in enumerate(starts)
    ]
