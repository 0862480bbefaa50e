"""Telling a file's format from its content, or failing that from its extension."""

import codecs
import contextlib
import itertools
import re

from plyground._core import ParseError
from plyground.formats import (
    _catalogue,
    _contest,
    _list_layout,
    _lists,
    _logistello,
    _pgn,
    _psq,
    _renlib,
    _rif,
    _sgf,
    _table_shape,
    _trees,
    _wthor,
    _yixin,
)
from plyground.formats._list_grammar import GAME_KINDS, Kind
from plyground.formats._source import REMARK_LINES, Source

_INDENT = r"^[^\S\n]*+"
_SIGNATURES = re.compile(
    rf"(?P<json>{_INDENT}\{{\s*+\")"
    rf"|(?P<rif>{_INDENT}{_rif.DOCUMENT_START})"
    rf"|(?P<psq>{_INDENT}\"?{_psq.HEADER_START})"
    rf"|(?P<pgn>{_INDENT}{_pgn.TAG_START})"
    rf"|(?P<gam>{_INDENT}{_logistello.LINE_START})"
    rf"|(?P<sav>{_INDENT}{_yixin.START})"
    rf"|(?P<bdt>^{_renlib.DATABASE_LINE})"
    rf"|(?P<contest>{_contest.START})"
    rf"|(?P<tree>(?-i:{_trees.GAME_START}))",
    re.IGNORECASE | re.MULTILINE,
)
_TREE_DIALECTS = re.compile(
    r"(?<![A-Z])(?:(?P<ggf>GM\s?\[\s?(?:othello|reversi)|(?:BO|TY)\s?\[)|(?P<sgf>(?:GM|FF|SZ)\s?\[))",
    re.IGNORECASE,
)
_XML_DECLARATION = re.compile(r"""\s*+<\?xml[^>]*?encoding\s?=\s?["']([\w.:-]+)""")
#: An encoding that reads this as it stands is one in which a declaration could be read at all.
_PLAIN_ASCII = r"CA[x]<?xml +AE- \u0041 xn--a"
#: A file that declares Latin-1 is written in Windows' extension of it, as on the web.
_SUPERSETS = {"iso8859-1": "cp1252"}


def declared_encoding(start: bytes) -> str | None:
    """What XML's declaration, or the `CA` of SGF's first node, says."""
    if start.startswith(codecs.BOM_UTF8):
        return None
    head = start.decode("latin-1")
    xml = _XML_DECLARATION.match(head)
    name = xml[1] if xml else _sgf.declared_encoding(REMARK_LINES.sub("", head))
    with contextlib.suppress(LookupError, ValueError):
        if name and _PLAIN_ASCII.encode().decode(name) == _PLAIN_ASCII:
            name = codecs.lookup(name).name
            return _SUPERSETS.get(name, name)
    return None


def detect(source: Source) -> str:
    extension = source.name.suffix.lower()
    if binary := _binary_format(source.start, extension):
        return binary
    by_extension = [entry.name for entry in _catalogue.with_extension(extension)]
    head = REMARK_LINES.sub("", source.head())
    found = _SIGNATURES.search(head)
    if _is_table(source, found, by_extension in (["csv"], ["tsv"])):
        return "csv"
    if found and found.lastgroup == "tree":
        dialect = _TREE_DIALECTS.search(head, found.start())
        return (dialect and dialect.lastgroup) or ("ggf" if by_extension == ["ggf"] else "sgf")
    if found and found.lastgroup:
        return found.lastgroup
    if _psq.resembles_old(head):
        return "rec"
    lines = _list_layout.parsed(enumerate(head.split("\n"), 1))
    games = (line for line in lines if line.kind in GAME_KINDS)
    sample = list(itertools.islice(games, _list_layout.SAMPLED_LINES))
    is_decisive = extension in (".psq", ".pgn", ".pos", ".rec", ".sav")
    if len(by_extension) == 1 and (not sample or is_decisive):
        is_offsets = extension == ".pos" and sample and sample[0].kind is Kind.OFFSETS
        return "offsets" if is_offsets else by_extension[0]
    return _lists.notation_of(sample, source)


def _is_table(source: Source, signature: re.Match[str] | None, has_extension: bool) -> bool:
    if source.options.column is not None and (has_extension or not signature):
        return True
    # Another format's signature may be mere text in a cell, but only below a table's header.
    lines_above = signature.string.count("\n", 0, signature.start()) if signature else 0
    if signature and (signature.lastgroup not in ("tree", "contest", "pgn") or not lines_above):
        return False
    shape = _table_shape.find(source.head(), source.options.column)
    if shape is None or (signature and not 0 < shape.header_line <= lines_above):
        return False
    return _table_shape.is_table(source.head(), shape, has_extension)


def _binary_format(start: bytes, extension: str) -> str | None:
    is_binary = b"\0" in start[:16] and not start.startswith((b"\xff\xfe", b"\xfe"))
    if _wthor.has_header(start) or (extension == ".wtb" and (is_binary or len(start) < 16)):
        return "wthor"
    if start.startswith(_renlib.LIBRARY_MARK) or (extension, start[:1]) == (".lib", _renlib.CENTRE):
        return "lib"
    # A short typed list can start with its own length, but it is all letters and digits.
    if _renlib.is_position(start) and not re.fullmatch(rb"[\s\w,;:.#-]+", start):
        return "renlib-pos"
    if start.startswith(b"PAR1"):
        raise ParseError("this is Parquet: pass its column of moves to formats.loads")
    return None
