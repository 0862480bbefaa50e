"""From a file's bytes to text, whatever encoding and line ends it was saved with."""

import codecs
import io
import itertools
from collections.abc import Callable, Iterable, Iterator

from plyground._core import ParseError

#: What the detector chooses among. A longer list misreads short names more often.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = ("cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5hkscs")
_UNKNOWN = "the file is not text in a known encoding: if it is text, give encoding="


class Decoder:
    """Decodes a file's blocks in the expected encoding, and asks chardet where that fails."""

    def __init__(self, given: str | None, expected: str, warn: Callable[[str], None]) -> None:
        self._is_given, self._warn = given is not None, warn
        self._use(given or expected)

    def _use(self, encoding: str) -> None:
        self._encoding, self._decoder = encoding, codecs.getincrementaldecoder(encoding)()

    def detect(self, content: bytes) -> None:
        import chardet

        others = [name for name in _UNICODE + _LEGACY if name != self._encoding]
        found = chardet.detect(
            content, include_encodings=others, no_match_encoding=None, compat_names=False
        )["encoding"]
        if found is None:
            raise ParseError(_UNKNOWN)
        if found in _LEGACY:
            self._warn(f"the text is guessed to be {found}: if names look wrong, give encoding=")
        self._use(found)

    def decode(self, block: bytes, is_last: bool) -> str:
        content = self._decoder.getstate()[0] + block
        try:
            return self._decoder.decode(block, is_last)
        except UnicodeError as error:
            if self._is_given:
                cause = getattr(error, "reason", error)
                raise ParseError(f"the text is not {self._encoding}: {cause}") from None
        self.detect(content)
        try:
            return self._decoder.decode(content, is_last)
        except UnicodeError:
            raise ParseError(_UNKNOWN) from None

    def chunks(self, blocks: Iterator[bytes]) -> Iterator[str]:
        """The text of consecutive blocks."""
        first = next(blocks, b"")
        # UTF-16 without a mark is valid UTF-8 too, but no text starts with such zeros.
        if b"\0" in first[:4] and not self._is_given:
            self.detect(first)
        for block, following in itertools.pairwise(itertools.chain([first], blocks, [b""])):
            yield self.decode(block, not following)


def normalized(chunks: Iterable[str]) -> Iterator[str]:
    """Text with every line end as a line feed, and without byte-order or end-of-file marks."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for chunk in chunks:
        yield newlines.decode(chunk.replace("\ufeff", "").replace("\x1a", ""))
    yield newlines.decode("", final=True)
