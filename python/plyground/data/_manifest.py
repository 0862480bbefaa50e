"""What a dataset holds and how it was made."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyground import _core
from plyground._base import registry
from plyground._core import ParseError
from plyground._support import checks, files
from plyground.data import _columns, _python_games
from plyground.data._columns import Column

#: Parquet readers pass over a name that starts with an underscore, so they can read the folder.
FILE_NAME = "_manifest.json"
MAX_SHARDS = 1_000_000

#: Version 2 stores a missing value as null, not as NaN, and admits games written in Python.
_FORMAT, VERSION = "plyground-dataset", 2
#: Version 3 adds extra columns. A run that has none keeps the version that more releases read.
NEWEST_VERSION = 3
_MAX_BYTES = 16 << 20


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def describe_board(board: _core.Board) -> dict[str, Any]:
    """A board as plain data: its first position and its moves."""
    if not registry.describe(board).is_native:
        return _python_games.record(board)
    return {"position": board.rewound()._packed().hex(), "moves": board.moves}


@dataclasses.dataclass(frozen=True)
class Manifest:
    """`settings` holds all that decides the rows, and `complete` says that they were written."""

    settings: dict[str, Any]
    complete: bool = False
    written_by: str = _core.__version__
    #: The manifests in the pickles of 0.1.0 have none.
    version: int = 1

    @staticmethod
    def of(
        start: _core.Board,
        games: int,
        shard_games: int,
        version: int,
        *,
        columns: Mapping[str, Column] | None = None,
        **settings: Any,
    ) -> "Manifest":
        """The manifest of a run, whose rows have these extra `columns`."""
        checks.integer("the number of shards", -(-games // shard_games), 1, MAX_SHARDS)
        if registry.describe(start).is_native:
            board = {"game": start.game, "rules": start.rules, "start": describe_board(start)}
        else:
            board = _python_games.settings(start)
        if columns:
            version = NEWEST_VERSION
            settings["columns"] = {name: column._asdict() for name, column in columns.items()}
        # Tuples become lists here, as they would on disk.
        plain = json.dumps({**board, "games": games, "shard_games": shard_games, **settings})
        return Manifest(json.loads(plain), version=version)

    @staticmethod
    def read(folder: Path) -> "Manifest":
        path = folder / FILE_NAME
        content = files.read_bytes(path, _MAX_BYTES)
        settings = files.parse_document(content, path, _FORMAT, NEWEST_VERSION)
        try:
            own = {
                key: settings.pop(key) for key in ("format", "version", "complete", "written_by")
            }
            manifest = Manifest(
                settings, own["complete"] is True, str(own["written_by"]), own["version"]
            )
            manifest.start()
            _columns.declared(settings.get("columns", {}))
            checks.integer("shard_games", settings["shard_games"], 1)
            checks.integer("games", settings["games"], 1, MAX_SHARDS * settings["shard_games"])
        except KeyError as error:
            raise ParseError(f"{path}: {error} is missing or unknown") from None
        except (TypeError, ValueError) as error:
            raise ParseError(f"{path}: {error}") from None
        return manifest

    def write(self, folder: Path) -> None:
        fields = {"complete": self.complete, "written_by": self.written_by, **self.settings}
        files.write_document(folder / FILE_NAME, _FORMAT, self.version, fields)

    @property
    def is_native(self) -> bool:
        """False for a game written in Python."""
        return "encoding" not in self.settings

    @property
    def columns(self) -> dict[str, Column]:
        """The extra columns."""
        return _columns.declared(self.settings.get("columns", {}))

    def start(self) -> _core.Board:
        """The starting position; for a game written in Python, a stand-in with its shapes."""
        described = self.settings["start"]
        for name in ("start", "rules"):
            if not isinstance(self.settings[name], dict):
                raise TypeError(f'"{name}" must be an object')
        if not self.is_native:
            checks.text("game", self.settings["game"])
            return _python_games.stand_in(self.settings["encoding"])
        game = checks.choice("game", self.settings["game"], registry.NAMES)
        like = registry.named(game).new_board(**self.settings["rules"])
        board = like._unpacked(bytes.fromhex(described["position"]))
        board.push_moves(described["moves"])
        return board

    @property
    def run(self) -> str:
        """Names these settings. Each shard carries it, so one from elsewhere is noticed."""
        named = self.settings if self.version == 1 else {"version": self.version, **self.settings}
        return digest(json.dumps(named, sort_keys=True).encode())

    @property
    def shard_count(self) -> int:
        count: int = -(-self.settings["games"] // self.settings["shard_games"])
        return count

    def games_of(self, shard: int) -> range:
        size = self.settings["shard_games"]
        return range(shard * size, min((shard + 1) * size, self.settings["games"]))
