"""What a shell does with a command line. On Windows, that is left to each program."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable

#: Backslashes with the quote that follows them, a run of blanks, or any other character.
_WINDOWS_TOKEN = re.compile(r'(?P<slashes>\\*)"|(?P<blank>[ \t]+)|.', re.DOTALL)


def _windows_words(command: str) -> list[str]:
    """As Microsoft's C runtime splits it: only double quotes group, and only they are escaped."""
    words: list[str] = []
    is_quoted = is_in_word = False
    for token in _WINDOWS_TOKEN.finditer(command):
        if token["blank"] and not is_quoted:
            is_in_word = False
            continue
        text = token[0]
        if token["slashes"] is not None:
            pairs, is_escaped = divmod(len(token["slashes"]), 2)
            text = "\\" * pairs + '"' * is_escaped
            is_quoted ^= not is_escaped
        words.append((words.pop() if is_in_word else "") + text)
        is_in_word = True
    return words


def split(command: str) -> list[str]:
    """The words of a command, as this system reads them."""
    if sys.platform != "win32":
        return shlex.split(command)
    words = _windows_words(command)
    # Windows also finds a program whose path has spaces and no quotes.
    for count in range(1, len(words) + 1):
        program = " ".join(words[:count])
        if os.path.isfile(program) or os.path.isfile(f"{program}.exe"):
            return [program, *words[count:]]
    return words


def with_wildcards_expanded(arguments: Iterable[str]) -> list[str]:
    """As a Unix shell would hand them over. Brackets are common in names, and stay as they are."""
    expanded = []
    for argument in arguments:
        matches = glob.glob(argument.replace("[", "[[]")) if {"*", "?"} & set(argument) else []
        expanded += sorted(matches) or [argument]
    return expanded
