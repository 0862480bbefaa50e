"""Reading the settings of a TOML table, with errors that name their place."""

import contextlib
import difflib
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

from plyground._core import ParseError
from plyground._support import errors
from plyground._support.text import quoted

_T = TypeVar("_T")
_REQUIRED: Any = object()


class Table:
    def __init__(self, place: str, settings: dict[str, Any]) -> None:
        self.place, self._settings = place, settings

    def __contains__(self, key: str) -> bool:
        return key in self._settings

    def error(self, cause: str) -> ParseError:
        return ParseError(f"{self.place}: {cause}")

    @contextlib.contextmanager
    def reading(self, key: str | None = None) -> Iterator[None]:
        """Puts the place before any error."""
        try:
            yield
        except Exception as error:
            raise self.error(f"{key}: " * bool(key) + errors.one_line(error)) from None

    def allow_only(self, keys: Collection[str], what: str) -> None:
        for key in (key for key in self._settings if key not in keys):
            close = difflib.get_close_matches(key.lower(), keys, 1)
            advice = f"did you mean {close[0]}?" if close else f"it takes {', '.join(keys)}"
            raise self.error(f"{quoted(key)} is not a setting of {what}: {advice}")

    def get(self, key: str, check: Callable[..., _T], *limits: Any, default: Any = _REQUIRED) -> _T:
        """`check(key, value, *limits)` is one of those in `checks`."""
        if key not in self._settings:
            if default is _REQUIRED:
                raise self.error(f"{key} is missing")
            usual: _T = default
            return usual
        with self.reading():
            return check(key, self._settings[key], *limits)
