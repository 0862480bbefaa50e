"""The `plyground` command."""

import argparse
import contextlib
import errno
import importlib
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import NoReturn

from plyground._core import __version__
from plyground._support import checks, command_lines, errors, user_code
from plyground._support.text import printable
from plyground.cli import _commands

__all__ = ["main"]

_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141
_MAX_ARGUMENTS = 100_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISTAKE, f"{self.prog}: error: {printable(message)}\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="plyground",
        description="Othello, Gomoku and Color Lines, for teaching and researching game search.",
    )
    parser.add_argument("--version", action="version", version=f"plyground {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(_commands.__path__):
        module = importlib.import_module(f"{_commands.__name__}.{found.name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            found.name, help=summary, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _print_anything() -> None:
    """Has standard output escape the letters that its encoding lacks, as standard error does."""
    with contextlib.suppress(AttributeError, ValueError):
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def _is_broken_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # Windows gives a closed pipe no error of its own.
    return isinstance(error, BrokenPipeError)


def _reporting_mistakes(program: str, run: Callable[[], int | None]) -> int:
    """The exit status of `run`, whose errors and warnings each become one line."""

    def say(kind: str, message: object) -> None:
        print(f"{program}: {kind}: {printable(str(message))}", file=sys.stderr)

    _print_anything()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            status = run() or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    # SystemExit comes from a user's file, and would look like success or like our own failure.
    except (Exception, SystemExit) as error:
        if _is_broken_pipe(error):
            # Python flushes standard output again as it exits, and would complain again.
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _BROKEN_PIPE
        say("error", errors.one_line(error))
        return _MISTAKE
    finally:
        user_code.forget()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    if argv is not None:
        argv = [checks.text("an argument", a) for a in checks.items("argv", argv, _MAX_ARGUMENTS)]
    elif sys.platform == "win32":
        argv = command_lines.with_wildcards_expanded(sys.argv[1:])
    arguments = _parser().parse_args(argv)
    return _reporting_mistakes("plyground", lambda: arguments.run(arguments))
