"""From a file's bytes to text, whatever encoding and line ends it was saved with."""

import codecs
import contextlib
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from plyground._core import ParseError

#: UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFFED_BYTES = 512
_DECLARATION = re.compile(
    rb"""(?:\bCA\s?\[|<\?xml[^>]{0,80}encoding\s?=\s?["'])\s?([\w-]{3,20})""", re.IGNORECASE
)
#: Files that declare the key are often written in the value, which extends it.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
    "iso8859-1": "cp1252",
}
_DOUBLE_BYTE = ("gb18030", "cp932", "cp949", "cp950", "euc_jp")
_SINGLE_BYTE = ("cp125", "iso8859", "koi8", "mac-")
#: Bytes that can be part of a longer character in one of those encodings.
_JOINING_BYTES = bytes([*range(0x30, 0x3A), *range(0x40, 0x100)])
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_WINDOWS_LATIN = {
    byte: bytes([byte]).decode("cp1252", "ignore") or byte for byte in range(128, 160)
}


def text_chunks(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """The text of consecutive blocks of a file."""
    first = next(blocks, b"")
    blocks = itertools.chain([first], blocks)
    encoding = encoding or _wide_encoding(first)
    return _decoded_as(blocks, encoding) if encoding else _decoded_by_guess(blocks)


def normalized(chunks: Iterable[str]) -> Iterator[str]:
    """Text with every line end as a line feed, and without byte-order or end-of-file marks."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for chunk in chunks:
        yield newlines.decode(chunk.replace("\ufeff", "").replace("\x1a", ""))
    yield newlines.decode("", final=True)


def western(content: bytes) -> str:
    """Latin-1, with the letters and punctuation that Windows adds to it."""
    return content.decode("latin-1").translate(_WINDOWS_LATIN)


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside every ASCII character.
    start = start[:_SNIFFED_BYTES]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decoded_as(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield from map(decoder.decode, blocks)
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise ParseError(f"the text is not {encoding}: {getattr(error, 'reason', error)}") from None


def _decoded_by_guess(blocks: Iterable[bytes]) -> Iterator[str]:
    declared, held = None, b""
    for block in blocks:
        block = (held + block).removeprefix(codecs.BOM_UTF8)
        declared = declared or _declared_encoding(block)
        # The last word waits for the next block, so that no character is cut in two.
        whole = block.rstrip(_JOINING_BYTES) or block
        held = block[len(whole) :]
        yield _decoded_block(whole, declared)
    yield _decoded_block(held, declared)


def _declared_encoding(block: bytes) -> str | None:
    if found := _DECLARATION.search(block):
        with contextlib.suppress(LookupError):
            name = codecs.lookup(found[1].decode()).name
            name = _SUPERSETS.get(name, name)
            return name if name.startswith(_DOUBLE_BYTE + _SINGLE_BYTE) else None
    return None


def _attempt(content: bytes, encoding: str | None) -> str | None:
    try:
        return content.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        return None


def _decoded_block(block: bytes, declared: str | None) -> str:
    if block.isascii():
        return block.decode()
    # Editors save as UTF-8 and leave the declaration as it was, so valid UTF-8 overrules it.
    # But a short Chinese name can pass for UTF-8 too, of two-byte characters only.
    text = _attempt(block, "utf-8")
    if text and not (declared in _DOUBLE_BYTE and max(text) < "\u0800"):
        return text
    return _attempt(block, declared) or text or _decoded_legacy(block)


def _run_encoding(run: re.Match[bytes]) -> str:
    """The likeliest encoding of a run of bytes beyond ASCII."""
    if _attempt(run[0], "utf-8"):
        return "utf-8"
    start, end = run.span()
    before, after = run.string[max(start - 1, 0) : start], run.string[end : end + 1]
    # Two accented letters inside a word, as in "Conceição", also spell one Chinese character.
    in_word = len(run[0]) == 2 and (before.isalpha() or after.isalpha())
    if not in_word and _attempt(run[0], "gb2312"):
        return "gb2312"
    # GBK adds rarer characters to GB2312, and their second byte may be ASCII.
    pairs = run[0] + after * (len(run[0]) % 2)
    is_gbk = len(run[0]) > 2 and _attempt(pairs[:2], "gb2312") and _attempt(pairs, "gbk")
    return "gbk" if is_gbk else "latin-1"


def _decoded_legacy(block: bytes) -> str:
    """GB2312 or Latin-1, perhaps mixed with UTF-8 as in archives joined from several files."""
    runs = [(run, _run_encoding(run)) for run in _HIGH_RUN.finditer(block)]
    votes: Counter[str] = Counter()
    for run, encoding in runs:
        votes[encoding] += len(run[0])
    has_wide_utf8 = any(kind == "utf-8" and max(run[0].decode()) >= "\u0800" for run, kind in runs)
    is_chinese = votes["gb2312"] + votes["gbk"] >= max(votes["latin-1"], 1)
    if is_chinese and not has_wide_utf8 and (text := _attempt(block, "gb18030")):
        return text
    parts, done = [], 0
    for run, encoding in runs:
        trusted = encoding == "utf-8" or (encoding == "gb2312" and (is_chinese or len(run[0]) > 2))
        parts += [block[done : run.start()].decode()]
        parts += [run[0].decode(encoding) if trusted else western(run[0])]
        done = run.end()
    return "".join(parts) + block[done:].decode()
