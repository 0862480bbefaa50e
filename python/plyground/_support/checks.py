"""Checks of users' arguments, with errors that name them."""

import itertools
import math
import numbers
import os
import sys
import warnings
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground._support.browser import IS_BROWSER
from plyground._support.text import quoted

MAX_SEED = 2**64 - 1
MAX_THREADS = 1024
_MAX_DIMENSIONS = 32
#: Much faster learning than the default diverges.
_MAX_RATE_FACTOR = 4
#: A context manager of ours is entered through `contextlib`.
_OUR_FRAMES = ("plyground", "contextlib")


def warn(message: str) -> None:
    """Reports what was accepted but not used, at the user's own line."""
    frame, level = sys._getframe(), 1
    # A dataclass's generated methods are in no file, but they share their module's globals.
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in _OUR_FRAMES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def integer(name: str, value: Any, minimum: int, maximum: int = 2**63 - 1) -> int:
    """A Python or NumPy integer within bounds, as an `int`."""
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}")
    if int(value) > maximum:
        raise ValueError(f"{name} must be at most {maximum}")
    return int(value)


def optional_integer(name: str, value: Any, minimum: int, maximum: int = 2**63 - 1) -> int | None:
    return None if value is None else integer(name, value, minimum, maximum)


def as_float(value: Any) -> float:
    """A real number as a `float`, which is infinite if the number is too large for one."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def is_finite(value: Any) -> bool:
    """Whether it is a number that a finite `float` can stand for."""
    return isinstance(value, numbers.Real) and math.isfinite(as_float(value))


def number(name: str, value: Any, minimum: float, maximum: float = math.inf) -> float:
    """A finite number within bounds, as a `float`."""
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    converted = as_float(value)
    if not (math.isfinite(converted) and minimum <= converted <= maximum):
        bounds = f" and at least {minimum:g}" if minimum > -math.inf else ""
        bounds += f" and at most {maximum:g}" if maximum < math.inf else ""
        raise ValueError(f"{name} must be finite{bounds}, not {converted}")
    return converted


def positive(name: str, value: Any) -> float:
    if number(name, value, -math.inf) <= 0:
        raise ValueError(f"{name} must be more than 0, not {float(value):g}")
    return float(value)


def rate_factor(name: str, value: Any) -> float:
    """A factor on a network's learning rates."""
    return number(name, positive(name, value), 0, _MAX_RATE_FACTOR)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_ | numbers.Integral) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value


def optional_text(name: str, value: Any) -> str | None:
    return None if value is None else text(name, value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if text(name, value) not in choices:
        raise ValueError(f"unknown {name} {quoted(value)}: choose from {', '.join(choices)}")
    return str(value)


def items(name: str, value: Any, maximum: int) -> list[Any]:
    """The items of any iterable. An endless one is refused before it fills the memory."""
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list or another iterable, not {type(value).__name__}")
    listed = list(itertools.islice(value, maximum + 1))
    if len(listed) > maximum:
        raise ValueError(f"{name} may have at most {maximum:,} items")
    return listed


def holds_more_than(maximum: int, value: Any) -> bool:
    """Whether nested lists and ranges have that many items, which NumPy would all spell out."""
    level = [value]
    for _ in range(_MAX_DIMENSIONS):
        lists = [item for item in level if isinstance(item, list | tuple | range)]
        if not lists:
            return False
        if sum(len(each[: maximum + 1]) for each in lists) > maximum:
            return True
        level = [item for each in lists if not isinstance(each, range) for item in each]
    return True


def array(name: str, value: Any, maximum: int, *, whole: bool = False) -> NDArray[Any]:
    """An array of at most `maximum` numbers, which may be the caller's own."""
    is_long = holds_more_than(maximum, value)
    converted = np.empty(0) if is_long else np.asarray(value)
    if not is_long and converted.dtype.kind not in ("iu" if whole else "iubf"):
        found = f"an array of {converted.dtype}" if converted.ndim else type(value).__name__
        raise TypeError(f"{name} must be {'integers' if whole else 'numbers'}, not {found}")
    if is_long or converted.size > maximum:
        raise ValueError(f"{name} may have at most {maximum:,} numbers")
    return converted


def event(name: str, value: Any) -> None:
    if value is not None and not callable(getattr(value, "is_set", None)):
        raise TypeError(f"{name} must be a threading.Event, not {type(value).__name__}")


def index(name: str, value: Any, count: int, things: str) -> int:
    """A place among `count` things, which may be counted from the end."""
    if not -count <= integer(name, value, -(2**63)) < count:
        raise IndexError(f"{name} {value} is not among the {count:,} {things}")
    return int(value) % count


def seed(value: Any) -> int:
    return integer("seed", value, 0, MAX_SEED)


def threads(value: Any) -> int:
    """The number of threads to use: by default, one for each core that this process may use."""
    wanted = optional_integer("threads", value, 1, MAX_THREADS)
    if IS_BROWSER:
        return 1
    if wanted is not None:
        return wanted
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def function(name: str, value: Any) -> None:
    if isinstance(value, type):
        raise TypeError(f"{name} is the class {value.__name__}: call it, as {value.__name__}()")
    if not callable(value):
        raise TypeError(f"{name} must be callable, not {type(value).__name__}")
