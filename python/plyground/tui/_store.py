"""What is kept between runs: every game, the tally and the best scores."""

import contextlib
import datetime
import os
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyground import formats
from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support import files

#: What `Store.new_name` returns.
NAME = re.compile(r"[0-9-]{17}-[a-z]{1,20}-[0-9a-f]{4}")

_SCORES_FORMAT, _SCORES_VERSION = "plyground-scores", 1
_SCORES_LIMIT = 1 << 22
_BEST_SCORES_KEPT = 10


def data_folder() -> Path:
    """`$PLYGROUND_DATA`, or the platform's user-data folder, or without the extra ~/.plyground."""
    if chosen := os.environ.get("PLYGROUND_DATA"):
        return Path(chosen).expanduser()
    spare = Path.home() / ".plyground"
    try:
        import platformdirs
    except ImportError:
        return spare
    usual = platformdirs.user_data_path("plyground", appauthor=False)
    # Installing the extra must not hide the games played without it.
    return spare if spare.is_dir() and not usual.is_dir() else usual


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def _is_tally(row: Any) -> bool:
    return isinstance(row, list) and len(row) == 3 and all(map(_is_count, row))


def _is_ranking(rows: Any) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, dict) and _is_count(row.get("score")) and isinstance(row.get("game"), str)
        for row in rows
    )


class Store:
    """The data folder. Each game has a file of its own, so a new game never replaces an old one."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = data_folder() if folder is None else folder
        self._unfinished = self.folder / "unfinished"
        self._finished = self.folder / "finished"
        self._scores = self.folder / "scores.json"

    @staticmethod
    def new_name(game: str) -> str:
        return f"{datetime.datetime.now():%Y-%m-%d-%H%M%S}-{game}-{secrets.token_hex(2)}"

    def keep(self, name: str, game: Game[Any]) -> None:
        """Saves a game among the finished or the unfinished ones."""
        here, other = (folder / f"{name}.json" for folder in (self._unfinished, self._finished))
        if game.is_over():
            here, other = other, here
        if game.moves:
            here.parent.mkdir(parents=True, exist_ok=True)
            formats.save([game], here)
        else:
            here.unlink(missing_ok=True)
        other.unlink(missing_ok=True)

    def unfinished(self, game: str | None = None) -> list[Path]:
        """The files of the games that can be resumed, the last one played first."""
        found = []
        for path in self._unfinished.glob(f"*-{game}-*.json" if game else "*.json"):
            with contextlib.suppress(OSError):
                found.append((path.stat().st_mtime_ns, path))
        return [path for _, path in sorted(found, reverse=True)]

    def holds(self, path: Path) -> bool:
        return path.resolve().parent in (self._unfinished.resolve(), self._finished.resolve())

    def shelve(self, path: Path) -> None:
        """Takes a game off the list of those to resume, and keeps its file."""
        self._finished.mkdir(exist_ok=True)
        path.replace(self._finished / path.name)

    def scores(self) -> dict[str, dict[str, Any]]:
        """Under "tally", wins, draws and losses by pairing; under "best", rankings by rules."""
        try:
            content = files.read_bytes(self._scores, _SCORES_LIMIT)
        except FileNotFoundError:
            return {"tally": {}, "best": {}}
        document = files.parse_document(content, self._scores, _SCORES_FORMAT, _SCORES_VERSION)
        for key, is_sound in (("tally", _is_tally), ("best", _is_ranking)):
            table = document.get(key)
            if not isinstance(table, dict) or not all(map(is_sound, table.values())):
                raise ParseError(f'{self._scores}: "{key}" is damaged')
        return {"tally": document["tally"], "best": document["best"]}

    @contextlib.contextmanager
    def _changing_scores(self) -> Iterator[dict[str, dict[str, Any]]]:
        # Read afresh, since another terminal may have finished a game meanwhile.
        scores = self.scores()
        yield scores
        self.folder.mkdir(parents=True, exist_ok=True)
        files.write_document(self._scores, _SCORES_FORMAT, _SCORES_VERSION, scores)

    def count(self, pairing: str, result: int) -> None:
        """Adds a win (1), draw (0) or loss (-1) for the first side of a pairing."""
        with self._changing_scores() as scores:
            scores["tally"].setdefault(pairing, [0, 0, 0])[1 - result] += 1

    def rank(self, rules: str, name: str, score: int) -> None:
        """Enters a game among the best scores. One that is finished twice keeps its better one."""
        with self._changing_scores() as scores:
            rows: list[Any] = [*scores["best"].get(rules, []), {"score": score, "game": name}]
            best: dict[str, Any] = {}
            for row in sorted(rows, key=lambda row: -row["score"]):
                best.setdefault(row["game"], row)
            scores["best"][rules] = list(best.values())[:_BEST_SCORES_KEPT]
