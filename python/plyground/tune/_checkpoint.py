"""A run's log, and its file.

The log holds the outcome of every round and probe, and from version 2 the candidates of CMA-ES.
Replaying them rebuilds the optimiser, so the file depends on neither pickle nor the insides of the
`cmaes` package.
"""

import hashlib
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground._core import ParseError
from plyground._support import files
from plyground.arena._checkpoint import require_same_run
from plyground.tune._target import Vector

#: A change in how an optimiser learns from outcomes needs a new version.
_FORMAT, _VERSION = "plyground-tuning", 2
_MAX_FILE_BYTES = 16 << 20
#: No game's outcome comes near this, and sums of squares of such numbers stay finite.
_MAX_NUMBER = 1e30


def digest(values: NDArray[Any]) -> str:
    return hashlib.sha256(values.astype("<f8").tobytes()).hexdigest()[:16]


class Log:
    """What a run has measured so far. With a `path`, it begins with what is stored there.

    Attributes:
        spreads: The features' spreads, where the evaluator has features.
        version: That of the file, which keeps the one it was begun with.
        rounds: Each round's outcomes.
        candidates: For CMA-ES, the points that each round's outcomes belong to, end to end.
        probes: Each probe's gain, with the ends of its interval.
    """

    def __init__(self, path: str | None, settings: dict[str, Any]) -> None:
        self._path, self._settings = path, settings
        self.spreads: Vector | None = None
        self.version = _VERSION
        self.rounds: list[Vector] = []
        self.candidates: list[Vector] = []
        self.probes: list[Vector] = []
        if self._path is not None and os.path.exists(self._path):
            self._read(self._path)

    def _read(self, path: str) -> None:
        content = files.read_bytes(path, _MAX_FILE_BYTES)
        document = files.parse_document(content, path, _FORMAT, _VERSION)
        require_same_run(path, document.get("settings"), self._settings)
        self.rounds = self._rows("rounds", document.get("rounds"))
        self.version = document["version"]
        if self.version > 1:
            self.candidates = self._rows("candidates", document.get("candidates"))
        self.probes = self._rows("probes", document.get("probes"))
        if document.get("spreads") is not None:
            (self.spreads,) = self._rows("spreads", [document["spreads"]])

    def _damaged(self, field: str) -> ParseError:
        return ParseError(f'{self._path}: the checkpoint is damaged: "{field}" is not as written')

    def _rows(self, field: str, rows: Any) -> list[Vector]:
        def is_number(value: Any) -> bool:
            return type(value) in (int, float) and abs(value) < _MAX_NUMBER

        if not isinstance(rows, list) or not all(
            isinstance(row, list) and all(map(is_number, row)) for row in rows
        ):
            raise self._damaged(field)
        return [np.array(row, np.float64) for row in rows]

    def check_spreads(self, count: int) -> None:
        if self.spreads is not None and (len(self.spreads) != count or self.spreads.min() <= 0):
            raise self._damaged("spreads")

    def check_lengths(self, outcomes: list[int]) -> None:
        """`outcomes` is how many each round of the whole run has."""
        if list(map(len, self.rounds)) != outcomes[: len(self.rounds)]:
            raise self._damaged("rounds")
        if any(len(probe) != 3 for probe in self.probes):
            raise self._damaged("probes")

    def check_candidates(self, numbers: int) -> None:
        """Each round has this many numbers in its candidates."""
        if self.version > 1 and list(map(len, self.candidates)) != [numbers] * len(self.rounds):
            raise self._damaged("candidates")

    def check_replay(self, outcomes: Vector) -> None:
        """`outcomes` are those of the last round, played again."""
        if not np.allclose(outcomes, self.rounds[-1]):
            raise ValueError(
                f"{self._path} cannot be replayed here: plyground 0.1.0 wrote it, and its CMA-ES "
                "drew other candidates on another processor or NumPy. Resume it where it was "
                "written, or start again with a new checkpoint"
            )

    def save(self) -> None:
        if self._path is None:
            return
        fields = {
            "settings": self._settings,
            "spreads": None if self.spreads is None else self.spreads.tolist(),
            "probes": [probe.tolist() for probe in self.probes],
            "rounds": [outcomes.tolist() for outcomes in self.rounds],
        }
        if self.version > 1:
            fields["candidates"] = [points.tolist() for points in self.candidates]
        files.write_document(self._path, _FORMAT, self.version, fields)
