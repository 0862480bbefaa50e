"""Scoring many positions in one call."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base.agent import warn_of_unused_search
from plyground._base.evaluator import is_native
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground._support.progress import Progress
from plyground.evaluators import Evaluator
from plyground.othello._engine import Engine
from plyground.othello._evaluators import SquareEvaluator
from plyground.othello._game import SIZES, STANDARD_SIZE, othello_board
from plyground.othello._solver import native_solver

if TYPE_CHECKING:
    import threading

    from plyground.data import Dataset

_MAX_POSITIONS = 50_000_000
#: An array is packed in chunks, between which Ctrl-C is heard.
_CHUNK_ROWS = 1 << 14


@dataclass(frozen=True, eq=False)
class Labels:
    """Arrays with an element for each position, in the order given.

    Attributes:
        scores: For the mover. From the solver and the engine they are final margins, in discs.
        moves: A best move; -1 in a finished game, and from an evaluator.
        exact: Whether the score is that of perfect play.
        nodes: The positions visited.
    """

    scores: NDArray[np.float64]
    moves: NDArray[np.int64]
    exact: NDArray[np.bool_]
    nodes: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.scores)


def label(
    positions: Iterable[_core.Board | str] | NDArray[Any] | Dataset,
    judge: Engine | Evaluator | None = None,
    *,
    outcome_only: bool = False,
    threads: int | None = None,
    table_mb: int = _core.OTHELLO_TABLE_MB,
    stop: threading.Event | None = None,
    progress: bool = True,
) -> Labels:
    """Solves or evaluates many positions, on all cores. No label depends on the thread count.

    Args:
        positions: Boards or board strings, a `Dataset`, or an array seen from the mover's side:
            observations of shape (n, 2, 8, 8), cells of shape (n, 8, 8) in which the mover is 1 and
            the opponent -1, or the mover's and then the other bitboard as `uint64` of shape (n, 2).
            All have one size. It may be other than 8, but for bitboards and the engine.
        judge: An `Engine` to search each position within its limits, or a native evaluator to
            score it as it stands. By default each is solved, which suits endgames only.
        outcome_only: Has the solver find only win, draw or loss: 1, 0 or -1.
        threads: By default, one for each core.
        table_mb: The most memory for each of the solver's threads, in megabytes.
        stop: Setting this from another thread raises `Cancelled` here.
        progress: False hides the progress bar.
    """
    native: _core.OthelloSolver | _core.OthelloEngine | _core.Heuristic
    native = native_solver(outcome_only, table_mb)
    if isinstance(judge, Evaluator) and is_native(judge):
        native = judge._heuristic
    elif not isinstance(judge, Engine | None):
        raise TypeError(
            f"judge must be an Engine or a native evaluator, not {type(judge).__name__}"
        )
    if outcome_only and judge is not None:
        raise ValueError("outcome_only is for the solver: leave out the judge")
    if table_mb != _core.OTHELLO_TABLE_MB and judge is not None:
        checks.warn("table_mb is for the solver, and is not used: an Engine has its own")
    threads, (size, packed) = checks.threads(threads), _packed(positions)
    # With no positions to tell the size, any that suits the judge will do.
    usual = len(judge.matrix) if isinstance(judge, SquareEvaluator) else STANDARD_SIZE
    like = _core.OthelloBoard(size=size or usual)
    if isinstance(judge, Engine):
        warn_of_unused_search(judge, "label")
        native = judge._native(like)
    with Progress(len(packed) // len(like._packed()), "positions", enabled=progress) as bar:
        return Labels(*_core.othello_label(native, like, packed, threads, watcher(stop, bar)))


def _packed(positions: Any) -> tuple[int | None, bytes]:
    """The positions' size, unless there are none to tell it, and their bytes."""
    if isinstance(positions, np.ndarray) and positions.dtype.kind in "iubf":
        size, firsts = _size_of(positions), range(0, len(positions), _CHUNK_ROWS)
        return size, b"".join(_packed_array(positions[at : at + _CHUNK_ROWS], at) for at in firsts)
    if hasattr(positions, "arrays"):
        size = othello_board(positions.start, "the dataset's board").size
        return size, bytes(positions.arrays(["position"])["position"].tobytes())
    if isinstance(positions, str | bytes) or not isinstance(positions, Iterable):
        raise TypeError(
            f"positions must be boards, an array or a dataset, not {type(positions).__name__}"
        )
    first, rows = None, []
    for row, position in enumerate(positions):
        board = _board(position, row)
        if board.size != (first := first or board.size):
            raise ValueError(f"position {row} has size {board.size}, but the first has {first}")
        rows.append(board._packed())
    return first, b"".join(rows)


def _board(position: Any, row: int) -> _core.Board:
    if not isinstance(position, str):
        return othello_board(position, f"position {row}")
    try:
        return _core.OthelloBoard.from_string(position)
    except _core.ParseError as error:
        raise _core.ParseError(f"position {row}: {error}") from None


def _size_of(array: NDArray[Any]) -> int:
    sizes: dict[tuple[int, ...], int]
    sizes = {shape: size for size in SIZES for shape in ((2, size, size), (size, size))}
    if (array.dtype.kind, array.itemsize) == ("u", 8):
        sizes[2,] = STANDARD_SIZE
    if array.shape[1:] not in sizes:
        raise ValueError(
            "expected an array of shape (n, 2, size, size) or (n, size, size), or uint64 of shape "
            f"(n, 2), not {array.dtype} of shape {array.shape}"
        )
    checks.integer("the number of positions", len(array), 0, _MAX_POSITIONS)
    return sizes[array.shape[1:]]


def _packed_array(array: NDArray[Any], first_row: int) -> bytes:
    """Each position as the extension unpacks it, with the mover as Black."""
    if array.ndim == 4:
        _require_values(array, (0, 1), first_row)
        sides = _bitboard_bytes(array == 1)
    elif array.ndim == 3:
        _require_values(array, (-1, 0, 1), first_row)
        sides = _bitboard_bytes(np.stack([array > 0, array < 0], axis=1))
    else:
        sides = np.ascontiguousarray(array, "<u8").view(np.uint8)
    return np.hstack([sides, np.full((len(array), 1), _core.Color.BLACK, np.uint8)]).tobytes()


def _require_values(array: NDArray[Any], allowed: tuple[int, ...], first_row: int) -> None:
    for place in np.argwhere(~np.isin(array, allowed))[:1]:
        row = first_row + place[0]
        raise ValueError(f"position {row}: a cell is one of {allowed}, not {array[*place]}")


def _bitboard_bytes(planes: NDArray[np.bool_]) -> NDArray[np.uint8]:
    octets = np.packbits(planes.reshape(len(planes), 2, -1), axis=-1, bitorder="little")
    return octets.reshape(len(planes), -1)
