"""Scoring many positions in one call."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base.evaluator import is_native
from plyground._support import checks
from plyground._support.cancellation import watcher
from plyground._support.progress import Progress
from plyground.evaluators import Evaluator
from plyground.othello._engine import Engine
from plyground.othello._game import othello_board
from plyground.othello._solver import native_solver

if TYPE_CHECKING:
    import threading

    from plyground.data import Dataset

#: A position as the extension unpacks it.
_PACKED = np.dtype([("black", "<u8"), ("white", "<u8"), ("turn", "i1")])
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
    if isinstance(judge, Engine):
        native = judge._native(_core.OthelloBoard())
    elif isinstance(judge, Evaluator) and is_native(judge):
        native = judge._heuristic
    elif judge is not None:
        raise TypeError(
            f"judge must be an Engine or a native evaluator, not {type(judge).__name__}"
        )
    if outcome_only and judge is not None:
        raise ValueError("outcome_only is for the solver: leave out the judge")
    threads, packed = checks.threads(threads), _packed(positions)
    with Progress(len(packed) // _PACKED.itemsize, "positions", enabled=progress) as bar:
        return Labels(*_core.othello_label(native, packed, threads, watcher(stop, bar)))


def _packed(positions: Any) -> bytes:
    if isinstance(positions, np.ndarray) and positions.dtype.kind in "iubf":
        _require_shape(positions)
        firsts = range(0, len(positions), _CHUNK_ROWS)
        return b"".join(_packed_array(positions[at : at + _CHUNK_ROWS], at) for at in firsts)
    if hasattr(positions, "arrays"):
        othello_board(positions.start, "the dataset's board")
        return bytes(positions.arrays(["position"])["position"].tobytes())
    if isinstance(positions, str | bytes) or not isinstance(positions, Iterable):
        raise TypeError(
            f"positions must be boards, an array or a dataset, not {type(positions).__name__}"
        )
    return b"".join(_board(position, row)._packed() for row, position in enumerate(positions))


def _board(position: Any, row: int) -> _core.Board:
    if not isinstance(position, str):
        return othello_board(position, f"position {row}")
    try:
        return _core.OthelloBoard.from_string(position)
    except _core.ParseError as error:
        raise _core.ParseError(f"position {row}: {error}") from None


def _require_shape(array: NDArray[Any]) -> None:
    shape, is_bitboards = array.shape[1:], (array.dtype.kind, array.itemsize) == ("u", 8)
    if shape not in ((2, 8, 8), (8, 8)) and not (shape == (2,) and is_bitboards):
        raise ValueError(
            "expected an array of shape (n, 2, 8, 8) or (n, 8, 8), or uint64 of shape (n, 2), "
            f"not {array.dtype} of shape {array.shape}"
        )
    checks.integer("the number of positions", len(array), 0, _MAX_POSITIONS)


def _packed_array(array: NDArray[Any], first_row: int) -> bytes:
    sides = array
    if array.ndim == 4:
        _require_values(array, (0, 1), first_row)
        sides = _bitboards(array == 1)
    elif array.ndim == 3:
        _require_values(array, (-1, 0, 1), first_row)
        sides = _bitboards(np.stack([array > 0, array < 0], axis=1))
    rows = np.empty(len(array), _PACKED)
    rows["black"], rows["white"], rows["turn"] = sides[:, 0], sides[:, 1], 1
    return rows.tobytes()


def _require_values(array: NDArray[Any], allowed: tuple[int, ...], first_row: int) -> None:
    for place in np.argwhere(~np.isin(array, allowed))[:1]:
        row = first_row + place[0]
        raise ValueError(f"position {row}: a cell is one of {allowed}, not {array[*place]}")


def _bitboards(planes: NDArray[np.bool_]) -> NDArray[np.uint64]:
    octets = np.packbits(planes.reshape(-1, 2, 64), axis=-1, bitorder="little")
    return np.ascontiguousarray(octets).view("<u8").reshape(-1, 2)
