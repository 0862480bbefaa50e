"""Play Gomoku for a Gomocup manager, such as Piskvork or c-gomoku-cli."""

import os
import sys
from collections.abc import Sequence

from plyground._core import __version__
from plyground.cli import _options, _Parser, _reporting_mistakes
from plyground.cli._commands.engine import serve

_PROGRAM = "pbrain-plyground"
#: For managers that pass no arguments.
_AGENT_VARIABLE = "PLYGROUND_PBRAIN"


def _parser() -> _Parser:
    parser = _Parser(prog=_PROGRAM, description=__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"{_PROGRAM} {__version__}")
    parser.add_argument(
        "agent",
        nargs="?",
        default=os.environ.get(_AGENT_VARIABLE),
        help=f"by default ${_AGENT_VARIABLE}, or else engine; {_options.AGENT_HELP}",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs `pbrain-plyground`, and returns its exit status."""
    agent = _parser().parse_args(argv).agent
    return _reporting_mistakes(_PROGRAM, lambda: serve("gomocup", agent))


if __name__ == "__main__":
    sys.exit(main())
