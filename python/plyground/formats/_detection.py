"""Telling a file's format from its content, or failing that from its extension."""

import itertools
import re

from plyground import othello
from plyground._core import IllegalMoveError, ParseError
from plyground.formats import _catalogue, _lists, _pgn, _psq, _rif, _trees, _wthor
from plyground.formats._source import REMARK, Source

_HEAD_CHARACTERS = 2**16
_SAMPLED_LINES = 200
_ARCHIVES = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a")
_REMARKS = re.compile(rf"^{REMARK}.*", re.MULTILINE)
_INDENT = r"^[^\S\n]*+"
_SIGNATURES = re.compile(
    rf"(?P<json>{_INDENT}\{{\s*+\")"
    rf"|(?P<rif>{_INDENT}{_rif.DOCUMENT_START})"
    rf"|(?P<psq>{_INDENT}\"?{_psq.HEADER_START})"
    rf"|(?P<pgn>{_INDENT}{_pgn.TAG_START})"
    rf"|(?P<tree>(?-i:{_trees.GAME_START}))",
    re.IGNORECASE | re.MULTILINE,
)
_TREE_DIALECTS = re.compile(
    r"(?<![A-Z])(?:(?P<ggf>GM\s?\[\s?(?:othello|reversi)|(?:BO|TY)\s?\[)|(?P<sgf>(?:GM|FF|SZ)\s?\[))",
    re.IGNORECASE,
)
#: A line that is legal Othello for this long is no Gomoku game by chance.
_CONVINCING_MOVES = 6


def detect(source: Source) -> str:
    extension = source.path.suffix.lower() if source.path else ""
    by_extension = [entry.name for entry in _catalogue.with_extension(extension)]
    if _wthor.has_header(source.start):
        return "wthor"
    if _ARCHIVES.match(source.start):
        raise ParseError("the file is compressed: unpack it first")
    is_binary = b"\0" in source.start[:16] and not source.start.startswith((b"\xff\xfe", b"\xfe"))
    if by_extension == ["wthor"] and (is_binary or len(source.start) < 16):
        return "wthor"
    head = _REMARKS.sub("", source.text.peek(_HEAD_CHARACTERS))
    found = _SIGNATURES.search(head)
    if found and found.lastgroup == "tree":
        dialect = _TREE_DIALECTS.search(head, found.start())
        return (dialect and dialect.lastgroup) or ("ggf" if by_extension == ["ggf"] else "sgf")
    if found and found.lastgroup:
        return found.lastgroup
    if extension == ".rec":
        raise ParseError("the older .rec format is not read: save it from Piskvork as .psq")
    lines = _lists.game_lines(enumerate(head.split("\n")))
    sample = [_lists.unnumbered(line) for _, line in itertools.islice(lines, _SAMPLED_LINES)]
    if len(by_extension) == 1 and (not sample or extension in (".psq", ".pgn", ".pos")):
        is_offsets = extension == ".pos" and sample and _lists.resembles_offsets(sample[0])
        return "offsets" if is_offsets else by_extension[0]
    return _kind_of_list(sample, source)


def _legal_start(line: str) -> int:
    """How many of a line's first moves are legal Othello."""
    board = othello.Board()
    for point in itertools.islice(_lists.POINT.finditer(line), _CONVINCING_MOVES):
        try:
            board.push(point[0])
        except IllegalMoveError:
            break
    return board.ply


def _kind_of_list(lines: list[str], source: Source) -> str:
    """Every line has a vote, so that a mistake in one does not turn Othello into Gomoku."""
    expects_gomoku = source.rule is not None or source.size not in (None, 8)
    votes = {"transcript": 0.0, "pos": 0.0, "offsets": 0.0}
    for line in lines:
        if _lists.resembles_board(line):
            votes["transcript"] += 1
        elif _lists.resembles_offsets(line):
            votes["offsets"] += 1
        elif points := _lists.POINT.findall(line.lower()):
            legal = _legal_start(line)
            outside = sum(not re.fullmatch("[a-h][1-8]", point) for point in points)
            if legal >= (_CONVINCING_MOVES if expects_gomoku else min(2, len(points))):
                votes["transcript"] += 1
            elif (
                expects_gomoku
                or points[0] == "h8"
                or outside > len(points) / 4
                or (outside > 1 and not legal)
            ):
                votes["pos"] += 1
            else:
                # It could be Gomoku in a corner, or mistyped Othello.
                votes["transcript"] += 0.25
    if not any(votes.values()):
        return "pos" if expects_gomoku else "transcript"
    return max(votes, key=votes.__getitem__)
