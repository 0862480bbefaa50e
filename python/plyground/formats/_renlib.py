"""RenLib's files, all for 15 by 15: a tree (.lib), a position (.pos) and a database (.bdt)."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import MAX_NESTING, Entry, Source, unplayable

_SIZE = 15
LIBRARY_MARK = b"\xffRenLib\xff"
_HEADER_BYTES, _NEWEST_VERSION = 20, (3, 4)
#: The oldest libraries have no header, and start with the centre.
CENTRE = b"\x78"
_HAS_SIBLING, _IS_LEAF, _OLD_COMMENT, _COMMENT, _NO_MOVE, _EXTENDED = 128, 64, 32, 8, 2, 1
_BOARD_TEXT = 1
_MAX_COMMENT_BYTES = 2**16
#: The comments of this many nodes are decoded together, since one is too short to tell how.
_BATCH_NODES = 4096

DATABASE_LINE = r"[^\n=]{0,300}+=\[(?:[^,\n]{0,100}+,){3}[0-9A-F]*+,"
_RECORD = re.compile(r"([^=]*+)=\[(.*)\]")
_RESULTS = {"+": 1, "=": 0, "-": -1, "": None, "?": None}


class _Node(NamedTuple):
    #: The row from the top and the column, or None for the root or a pass.
    point: tuple[int, int] | None
    flags: int
    comment: bytes


def _nodes(source: Source) -> Iterator[_Node]:
    """The tree in preorder. Everything in the file comes in pairs of bytes."""
    content = itertools.chain.from_iterable(source.blocks)
    if source.start.startswith(LIBRARY_MARK):
        header = bytes(itertools.islice(content, _HEADER_BYTES))
        if len(header) < _HEADER_BYTES:
            raise ParseError("the library is cut short")
        if (version := tuple(header[8:10])) > _NEWEST_VERSION:
            raise ParseError(f"RenLib's format {version[0]}.{version[1]} is newer than 3.4")
    elif not source.start.startswith(CENTRE):
        raise ParseError("not a RenLib library: its header is wrong")

    def pair(first: int | None = None) -> bytes:
        found = bytes(
            [*([] if first is None else [first]), *itertools.islice(content, 1 + (first is None))]
        )
        if len(found) < 2:
            raise ParseError("the library is cut short")
        return found

    def text(is_old: bool = False) -> bytes:
        """It ends with a zero, or in old files with a letter whose top bit is set."""
        found = bytearray()
        while len(found) < _MAX_COMMENT_BYTES:
            for byte in pair():
                if is_old and byte >= 128:
                    return bytes([*found, byte - 128]).rstrip(b"\0")
                if not is_old and not byte:
                    return bytes(found)
                found.append(byte)
        raise ParseError(f"a comment is over the limit of {_MAX_COMMENT_BYTES:,} bytes")

    for code in content:
        flags = pair(code)[1]
        more_flags = pair()[1] if flags & _EXTENDED else 0
        comment = text(bool(flags & _OLD_COMMENT)) if flags & (_OLD_COMMENT | _COMMENT) else b""
        if more_flags & _BOARD_TEXT:
            text()
        yield _Node((code // 16, code % 16 - 1) if code else None, flags, comment)


def _with_comments(nodes: Iterator[_Node], source: Source) -> Iterator[tuple[_Node, str]]:
    while True:
        batch, size = [], 0
        for node in itertools.islice(nodes, _BATCH_NODES):
            batch.append(node)
            if (size := size + len(node.comment)) > _MAX_COMMENT_BYTES:
                break
        if not batch:
            return
        # A backspace parts a comment's first line from the rest.
        comments = [re.sub(rb"\r?[\0-\x08\n-\x1f]", b"\n", n.comment) for n in batch if n.comment]
        decoded = iter(source.decoder.decode(b"\r".join(comments) + b"\r", True).split("\r"))
        yield from ((node, next(decoded, "").strip() if node.comment else "") for node in batch)


def read_library(source: Source) -> Iterator[Entry]:
    """A game for each line of play, from the root to its last move."""
    path: list[tuple[_Node, str]] = []
    forks: list[int] = []
    #: How long the path was at its last move, if no game has yet been made from that.
    unread = 0
    for node, comment in _with_comments(_nodes(source), source):
        path.append((node, comment))
        if len(path) > MAX_NESTING:
            raise ParseError(f"nesting is over the limit of {MAX_NESTING:,}")
        if not node.flags & _NO_MOVE and (node.point or len(path) > 1):
            unread = len(path)
        if node.flags & _HAS_SIBLING:
            forks.append(len(path) - 1)
        if node.flags & _IS_LEAF:
            depth = forks.pop() if forks else 0
            if unread > depth:
                yield 0, functools.partial(_line_of_play, source, path[:unread])
                unread = 0
            del path[depth:]
    if any(node.point for node, _ in path):
        raise ParseError("the library is cut short")


def _line_of_play(source: Source, path: list[tuple[_Node, str]]) -> Game[Any]:
    replay = _replay.Replay(source.gomoku_board(_SIZE))
    if path[0][0].point is None:
        replay.comment(path[0][1])
        path = path[1:]
    moves = [(node.point, comment) for node, comment in path if not node.flags & _NO_MOVE]
    _play(replay, [point for point, _ in moves])
    for ply, (_, comment) in enumerate(moves, 1):
        replay.comment(comment, min(ply, replay.board.ply))
    return replay.game


def _play(replay: _replay.Replay, points: list[tuple[int, int] | None]) -> None:
    while points and points[-1] is None:
        points.pop()
    if None in points:
        raise ParseError(f"move {points.index(None) + 1}: {unplayable('Gomoku with a pass')}")
    replay.play_to_end(points)


def is_position(start: bytes) -> bool:
    """Whether it is a count, and that many different points."""
    count, points = start[:1], start[1:]
    is_counted = count == bytes([len(points) % 256]) and len(points) == len(set(points))
    return is_counted and max(points, default=0) < _SIZE**2


def read_position(source: Source) -> Iterator[Entry]:
    if not source.start or source.start[0] != len(source.start) - 1:
        raise ParseError("a RenLib position is one byte that counts the moves, and one for each")
    yield 0, functools.partial(_position, source)


def _position(source: Source) -> Game[Any]:
    replay = _replay.Replay(source.gomoku_board(_SIZE))
    # Columns count first, as in Yixin. RenLib counts rows first, which only mirrors the game.
    replay.play_to_end([(code % _SIZE, code // _SIZE) for code in source.start[1:]])
    return replay.game


def read_database(source: Source) -> Iterator[Entry]:
    for number, line in source.lines_with(re.compile(r"=\s*\[|,[0-9A-F]{4,},")):
        yield number, functools.partial(_record, source, line)


def _record(source: Source, line: str) -> Game[Any]:
    found = _RECORD.fullmatch(line)
    fields = [field.strip() for field in found[2].split(",", 6)] if found else []
    if not found or len(fields) < 4:
        raise ParseError(f"{quoted(line)} is not like event=[Black,White,result,moves,,,]")
    black, white, result, moves, alternative, swap, comment = fields + [""] * (7 - len(fields))
    if result not in _RESULTS:
        raise ParseError(f"the result must be +, = or -, not {quoted(result)}")
    if not re.fullmatch("(?:[0-9A-Fa-f]{2})*", moves):
        raise ParseError(f"{quoted(moves)} is not two hexadecimal digits for each move")
    replay = _replay.Replay(source.gomoku_board(_SIZE))
    codes = bytes.fromhex(moves)
    _play(replay, [(_SIZE - code % 16, code // 16 - 1) if code else None for code in codes])
    headers = {"Event": found[1].strip(", "), "Black": black, "White": white}
    headers |= {"Alternatives": alternative, "Swap": swap}
    replay.game.headers.update({k: v for k, v in headers.items() if v not in ("", "?")})
    replay.comment(comment, 0)
    _results.record(replay.game, _results.Outcome(_RESULTS[result]))
    return replay.game
