"""The discs lost at each move of a game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import warn_of_unused_search
from plyground._base.game import Game
from plyground._base.review import DECIMALS, Review, searched
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground._support.progress import Progress
from plyground._support.tables import Tabular
from plyground.agents._engines import ScoredMove
from plyground.othello._engine import Engine
from plyground.othello._game import othello_board

if TYPE_CHECKING:
    import threading

_DEFAULT_ENGINE = Engine(depth=12)


@dataclass(frozen=True)
class MoveReview:
    """One move of an analysed game.

    Attributes:
        ply: How many moves came before it, with passes.
        color: Who played it.
        played: The move, with its score for that side.
        best: The engine's choice; the move played, if none scores higher.
    """

    ply: int
    color: _core.Color
    played: ScoredMove
    best: ScoredMove

    @property
    def loss(self) -> float:
        """The discs that the move gave away: never negative."""
        return self.best.score - self.played.score


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Tabular):
    """A review of each move of a game. It prints as a table.

    Attributes:
        moves: A review for each ply, in order, with passes.
        board: The board after the last of them.
    """

    moves: list[MoveReview]
    board: _core.OthelloBoard

    @property
    def losses(self) -> list[float]:
        """The discs lost at each ply."""
        return [review.loss for review in self.moves]

    def total_loss(self, color: int) -> float:
        """The discs that `BLACK` or `WHITE` lost over the game."""
        side = board_checks.color("color", color)
        return float(sum(review.loss for review in self.moves if review.color == side))

    def _title(self) -> str:
        totals = (f"{side.name.title()} {self.total_loss(side):.1f}" for side in _core.Color)
        return f"Discs lost: {', '.join(totals)}. Whole numbers are exact."

    def _rows(self) -> Sequence[Sequence[str]]:
        def row(review: MoveReview) -> list[str]:
            played, best = review.played, review.best
            digits = 0 if played.exact and best.exact else 1
            better = [self.board.move_name(best.move), f"{review.loss:.{digits}f}"]
            return [
                f"{review.ply + 1}. {review.color.name.title()}",
                self.board.move_name(played.move),
                f"{played.score:+.{digits}f}",
                *(better if review.loss else ["", ""]),
            ]

        return [["ply", "move", "score", "best", "lost"], *map(row, self.moves)]


def analyze(
    game: Game[Any] | _core.Board,
    engine: Engine | None = None,
    *,
    threads: int | None = None,
    stop: threading.Event | None = None,
    progress: bool = True,
) -> Analysis:
    """Finds the discs lost at each move of a game, or of the moves that led to a board.

    Args:
        game: An Othello game or board of 8 by 8, finished or not.
        engine: Searches the best move and the one played, each within its limits. By default it is
            `Engine(depth=12)`, which is exact from 20 empty squares and takes a second or so.
        threads: By default, one for each core.
        stop: Setting this from another thread raises `Cancelled` here.
        progress: False hides the progress bar.
    """
    board = othello_board(game.board if isinstance(game, Game) else game, "game")
    if not isinstance(engine, Engine | None):
        raise TypeError(f"engine must be an othello.Engine, not {type(engine).__name__}")
    engine = engine or _DEFAULT_ENGINE
    warn_of_unused_search(engine, "the analysis")
    native = engine._native(board)
    with Progress(board.ply, "moves", enabled=progress) as bar:
        scored = native.review(board, checks.threads(threads), watcher(stop, bar))
    reviews = [
        MoveReview(ply, board.rewound(ply).turn, ScoredMove(*played), ScoredMove(*best))
        for ply, (played, best) in enumerate(scored)
    ]
    return Analysis(reviews, board)


def _rival(board: _core.OthelloBoard, review: MoveReview, engine: Engine) -> ScoredMove | None:
    """The best move but for the one played."""
    if review.loss:
        return review.best
    moves = engine.best_moves(board.rewound(review.ply), 2)
    return next((move for move in moves if move.move != review.played.move), None)


def review_game(board: _core.OthelloBoard, engine: Engine | None) -> Review:
    """A retrograde analysis: each move is worth what the position after it turned out to be.

    A search from there sees further than the one before the move did. Taking the two as they are
    would make a graph that rises and falls by other amounts than the moves lost.
    """
    reviews = analyze(board, engine).moves
    if board.is_over():
        last = float(board.margin())
    elif reviews:
        last = reviews[-1].played.score * reviews[-1].color
    else:
        last = searched(board, engine or Engine(depth=1)).scores[0]
    scores, choices, losses = [round(last, DECIMALS) + 0.0], [], []
    with Progress(len(reviews), "moves") as progress:
        for review in reversed(reviews):
            worth = best = scores[-1] * review.color
            choices.append(review.played.move)
            if worth < round(review.best.score, DECIMALS):
                rival = _rival(board, review, engine or _DEFAULT_ENGINE)
                if rival is not None and round(rival.score, DECIMALS) > worth:
                    best, choices[-1] = round(rival.score, DECIMALS), rival.move
            scores.append(best * review.color + 0.0)
            losses.append(round(best - worth, DECIMALS))
            progress(len(losses))
    title = "Black's expected final margin, in discs"
    return Review(title, scores[::-1], choices[::-1], losses[::-1], "discs")
