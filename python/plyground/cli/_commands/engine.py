"""Serve an agent to another program, over GTP, NBoard's protocol or Gomocup's.

GTP and NBoard are for Othello, and Gomocup for Gomoku. Commands come on standard input.
"""

import argparse
import contextlib

from plyground.agents import AgentLike
from plyground.cli import _options

_GAMES = {"gtp": "othello", "nboard": "othello", "gomocup": "gomoku"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("protocol", choices=_GAMES, type=str.lower)
    parser.add_argument(
        "agent",
        nargs="?",
        help=f"by default engine for Othello, and alphabeta for Gomoku; {_options.AGENT_HELP}",
    )


def serve(protocol: str, agent: str | None) -> None:
    from plyground._support.processes import private_stdio
    from plyground.protocols._gomocup_server import GomocupServer
    from plyground.protocols._gtp_server import GtpServer
    from plyground.protocols._nboard_server import NBoardServer

    server = {"gtp": GtpServer, "nboard": NBoardServer, "gomocup": GomocupServer}[protocol]
    opened: contextlib.AbstractContextManager[AgentLike | None]
    opened = _options.agent(agent, _GAMES[protocol]) if agent else contextlib.nullcontext()
    # The streams come first, because importing a user's module may print too.
    with private_stdio() as streams, opened as player:
        server(player, *streams).serve()


def run(arguments: argparse.Namespace) -> None:
    serve(arguments.protocol, arguments.agent)
