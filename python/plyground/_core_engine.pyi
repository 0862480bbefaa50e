"""The part of the extension that holds the Othello engine and solver."""

from collections.abc import Callable
from typing import Final, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from plyground._core import Board, Heuristic, Player

_Watch: TypeAlias = Callable[[int], object] | None
_Verdict: TypeAlias = tuple[float, list[int], int, bool]

OTHELLO_TABLE_MB: Final[int]

@final
class OthelloExamples:
    def __new__(cls) -> Self: ...
    def add(self, packed: bytes, scores: NDArray[np.float32], games: NDArray[np.int64]) -> None: ...

@final
class OthelloPatterns:
    @staticmethod
    def trained() -> OthelloPatterns: ...
    @staticmethod
    def untrained() -> OthelloPatterns: ...
    @staticmethod
    def from_bytes(content: bytes) -> OthelloPatterns: ...
    def to_bytes(self) -> bytes: ...
    def weights(self) -> NDArray[np.float64]: ...
    def with_weights(self, weights: NDArray[np.float64]) -> OthelloPatterns: ...
    def heuristic(self) -> Heuristic: ...
    def fit(
        self,
        training: OthelloExamples,
        validation: OthelloExamples,
        regularization: float,
        seed: int,
        watch: _Watch,
    ) -> tuple[OthelloPatterns, list[tuple[float, float]]]: ...

@final
class OthelloEngine:
    def __new__(
        cls,
        patterns: OthelloPatterns,
        given_limits: tuple[int | None, float | None, int | None],
        game_seconds: float | None,
        endgame: int | None,
        selective: bool,
        table_mb: int,
    ) -> Self: ...
    def player(self) -> Player: ...
    def rank(self, board: Board, count: int, watch: _Watch) -> list[_Verdict]: ...
    def review(
        self, board: Board, threads: int, watch: _Watch
    ) -> list[tuple[_Verdict, _Verdict]]: ...

@final
class OthelloSolver:
    def __new__(cls, outcome_only: bool, table_mb: int) -> Self: ...
    def solve(self, board: Board, threads: int, watch: _Watch) -> tuple[int, list[int], int]: ...

def othello_label(
    judge: OthelloSolver | OthelloEngine | Heuristic, packed: bytes, threads: int, watch: _Watch
) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.bool_], NDArray[np.int64]]: ...
