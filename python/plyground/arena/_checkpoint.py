"""The file in which a run keeps its openings and games, so that the same call resumes it.

It is JSON Lines. The first line, which is written whole or not at all, holds the settings. Each
later one is appended with a checksum of the file so far, so a line that a kill tore is known.
"""

import base64
import contextlib
import hashlib
import json
import os
import time
import zlib
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from plyground import _core
from plyground._base import identity
from plyground._base.agent import AgentLike, agent_name, calls_python
from plyground._base.registry import describe
from plyground._core import ParseError
from plyground._support import checks, files, locks
from plyground._support.text import counted, mismatch, printable, shortened
from plyground.arena import _playing
from plyground.arena._playing import Pairing, Record

_FORMAT, _VERSION = "plyground-match", 1
_MAX_SETTINGS_BYTES, _MAX_LINE_BYTES = 16 << 20, 256 << 20
#: A line reaches the system at once, which is enough for a kill, and the disk this often.
_SYNC_SECONDS = 1.0
#: Rules in Python are told apart by whether this many stored games still end as they did.
_REPLAYED_GAMES = 32
#: What decoding raises for a line that has the right checksum and the wrong contents.
_MISFITS = (ValueError, TypeError, LookupError, OverflowError, RecursionError)


def checked_path(path: Any, tag: Any) -> str | None:
    """The user's `checkpoint`, which the `tag` is for."""
    has_tag = checks.optional_text("tag", tag) is not None
    if path is None:
        if has_tag:
            checks.warn("tag is not used without a checkpoint")
        return None
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"checkpoint must be a path, not {type(path).__name__}")
    if not (text := files.local(os.fsdecode(path))):
        raise ValueError("checkpoint must be a path, not be empty")
    if files.is_stream(text):
        raise ValueError(f"{text} cannot be read back, so it cannot be a checkpoint")
    return text


def require_same_run(path: str, stored: Any, wanted: dict[str, Any]) -> None:
    """Refuses a checkpoint whose settings are not the caller's, and names the first that is not."""
    if not isinstance(stored, dict):
        raise ParseError(f'{path}: the checkpoint is damaged: "settings" is not as written')
    for name in wanted | stored:
        # As text, since a tuple is stored as a list.
        now = json.loads(json.dumps(wanted.get(name)))
        if stored.get(name) != now:
            raise ValueError(
                f"{path} is the checkpoint of another run: it has {shortened(name)} "
                + mismatch(stored.get(name), now)
                + ". To begin afresh, delete it or choose another path"
            )


def agent_settings(agent: AgentLike) -> Any:
    """An agent's identity. Of Python code, its name is all that can be compared."""
    if not calls_python(agent):
        return identity.identity(agent)
    return identity.identity(agent) | {"name": _playing.without_addresses(agent_name(agent))}


def _position(board: _core.Board) -> str:
    """The same whatever the board's seed has dealt, as each game is dealt again."""
    return f"{board._dealt(0, 0).key():016x}"


def _board_settings(board: _core.Board, given: Sequence[_core.Board] | None) -> dict[str, Any]:
    game = identity.game_identity(board)
    if given is None:
        return game | {"openings": None, "position": _position(board)}
    digest = hashlib.sha256(" ".join(map(_position, given)).encode()).hexdigest()[:16]
    return game | {"openings": {"count": len(given), "digest": digest}}


def _encoded(record: Record) -> dict[str, Any]:
    seconds = base64.b64encode(np.asarray(record.seconds, "<f4").tobytes()).decode()
    fields = record._asdict() | {"moves": list(record.moves), "seconds": seconds}
    if record.second_forfeit is None:
        del fields["second_forfeit"]
    return fields


def _decoded(game: dict[str, Any]) -> Record:
    seconds = np.frombuffer(base64.b64decode(game["seconds"], validate=True), "<f4")
    black, white = ((int(moves), float(taken)) for moves, taken in game["clocks"])
    forfeit = game["forfeit"]
    return Record(
        array("H", game["moves"]),
        array("f", seconds.astype(np.float32).tobytes()),
        [int(game["nodes"][side]) for side in (0, 1)],
        float(game["payoff"]),
        bool(game["finished"]),
        None if forfeit is None else (_core.Color(forfeit[0]).value, str(forfeit[1])),
        [black, white],
        bool(game["met_chance"]),
        checks.optional_text("second_forfeit", game.get("second_forfeit")),
    )


class Checkpoint:
    """What a run has done so far. Without a file it holds nothing, and keeps nothing.

    Attributes:
        records: The games that were stored when it was opened, from the first on.
        numbered: Those of a run whose games end in any order, by their numbers.
    """

    def __init__(self, board: _core.Board, seed: int) -> None:
        self.records: list[Record] = []
        self.numbered: dict[int, Record] = {}
        self._board, self._seed = board, seed
        self._draws: list[list[Sequence[int]]] = []
        self._path, self._checksum, self._synced = "", 0, time.monotonic()
        self._file: BinaryIO | None = None
        #: The bytes up to the end of the last whole line.
        self._length = 0
        self._written_by: object = _core.__version__
        self._closing = contextlib.ExitStack()

    def _open(self, path: str, settings: dict[str, Any]) -> None:
        locks.take_beside(path, self._closing)
        self._path = path
        if not files.holds_something(path):
            header = {"format": _FORMAT, "version": _VERSION, "written_by": _core.__version__}
            files.write_bytes(path, json.dumps(header | {"settings": settings}).encode() + b"\n")
        with open(path, "rb") as file:
            self._read_header(file, settings)
            self._read_lines(file)

    def _read_header(self, file: BinaryIO, settings: dict[str, Any]) -> None:
        line = file.readline(_MAX_SETTINGS_BYTES)
        if _FORMAT.encode() not in line or not line.endswith(b"\n"):
            raise ParseError(
                f"{self._path}: not the checkpoint of a match, so it is left as it is: choose "
                "another path"
            )
        header = files.parse_document(line, self._path, _FORMAT, _VERSION)
        require_same_run(self._path, header.get("settings"), settings)
        self._written_by = header.get("written_by")
        self._checksum, self._length = zlib.crc32(line.rstrip()), len(line)

    def _read_lines(self, file: BinaryIO) -> None:
        lines = iter(lambda: file.readline(_MAX_LINE_BYTES), b"")
        for number, line in enumerate(lines, 2):
            text = line.rstrip().partition(b",")[2][:-1]
            checksum = zlib.crc32(text, self._checksum)
            is_whole = line.endswith(b"\n")
            if is_whole and line.rstrip() == b"[%d,%s]" % (checksum, text) and self._take(text):
                self._checksum, self._length = checksum, self._length + len(line)
            elif file.read(1):
                raise ParseError(
                    f"{self._path}: line {number} of the checkpoint is damaged: delete it and "
                    "those after it, to resume from there"
                )
            elif is_whole:
                checks.warn(f"the last line of {self._path} is damaged, and is not used")

    def _take(self, text: bytes) -> bool:
        """Adds a line's game or openings, if it holds either."""
        try:
            entry = json.loads(text)
            if "openings" in entry:
                self._draws.append([array("H", line) for line in entry["openings"]])
            elif "number" in entry:
                self.numbered[int(entry["number"])] = _decoded(entry)
            else:
                self.records.append(_decoded(entry))
        except _MISFITS:
            return False
        return len(self.records) + len(self.numbered) <= _playing.MAX_GAMES

    def _append(self, entry: dict[str, Any]) -> None:
        if self._file is None:
            if self._written_by != _core.__version__:
                checks.warn(
                    f"{self._path} was begun by plyground {shortened(str(self._written_by))}, "
                    "whose agents may play differently"
                )
            os.truncate(self._path, self._length)
            self._file = self._closing.enter_context(open(self._path, "ab"))  # noqa: SIM115
            self._closing.callback(files.sync, self._file)
        text = json.dumps(entry, separators=(",", ":")).encode()
        self._checksum = zlib.crc32(text, self._checksum)
        self._file.write(b"[%d,%s]\n" % (self._checksum, text))
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            files.sync(self._file)
            self._synced = time.monotonic()

    def add(self, record: Record, number: int | None = None) -> None:
        """Stores the next game, or the one of that number."""
        if self._path:
            self._append(_encoded(record) | ({} if number is None else {"number": number}))

    def openings(self, draw: Callable[[], list[list[Any]]]) -> list[list[Any]]:
        """The run's next draw of openings, as stored if it is, since drawing may take long."""
        if not self._draws:
            lines = draw()
            if self._path:
                stored = [list(_playing.numbered(self._board, line)) for line in lines]
                self._append({"openings": stored})
            return lines
        try:
            return [_playing.moves_of(self._board, line) for line in self._draws.pop(0)]
        except (IndexError, _core.IllegalMoveError):
            raise self._other_rules("an opening") from None

    def check_game(self, pairing: Pairing) -> None:
        """Plays a stored game's moves again, if it is among the first, as rules are only code."""
        number = pairing.number
        record = self.records[number] if number < len(self.records) else self.numbered.get(number)
        if record is None or number >= _REPLAYED_GAMES:
            return
        board = _playing.opened(pairing, self._seed)
        with contextlib.suppress(IndexError, _core.IllegalMoveError):
            board.push_moves(_playing.moves_of(board, record.moves))
            has_ended = record.finished and record.forfeit is None
            if board.is_over() == has_ended and (not has_ended or board._payoff == record.payoff):
                return
        raise self._other_rules(f"game {pairing.number}")

    def check_games(self, pairings: Sequence[Pairing]) -> None:
        """`pairings` are those of the whole run."""
        if len(self.records) > len(pairings):
            raise ParseError(f"{self._path}: the checkpoint is damaged: it has too many games")
        for pairing in pairings[:_REPLAYED_GAMES]:
            self.check_game(pairing)

    def _other_rules(self, what: str) -> ValueError:
        return ValueError(
            f"{self._path} is the checkpoint of another run: {what} does not replay under the "
            f"rules that {describe(self._board).title} now has"
        )


@contextlib.contextmanager
def opened(
    path: files.StrPath | None,
    tag: str | None,
    run: str,
    agents: Sequence[AgentLike],
    names: Sequence[str],
    board: _core.Board,
    given: Sequence[_core.Board] | None,
    seed: int,
    **options: object,
) -> Iterator[Checkpoint]:
    """Holds the checkpoint of a `run`, such as "match", whose games depend on all the rest."""
    checkpoint, path = Checkpoint(board, seed), checked_path(path, tag)
    with checkpoint._closing:
        if path is not None:
            players = {f"agent {n}": agent_settings(each) for n, each in enumerate(agents, 1)}
            known = [_playing.without_addresses(name) for name in names]
            settings = {"run": run, **_board_settings(board, given), **players, "names": known}
            checkpoint._open(path, settings | {"seed": seed, **options, "tag": tag})
            unknown = [name for name, a in zip(names, agents, strict=True) if calls_python(a)]
            if (games := len(checkpoint.records or checkpoint.numbered)) and unknown and not tag:
                checks.warn(
                    f"{path} already has {counted(games, 'game')}, and the "
                    f"Python code of {printable(unknown[0])} cannot be compared with what played "
                    "them: give each version its own tag or checkpoint"
                )
        yield checkpoint
