"""Serve an agent to another program, over GTP, NBoard's protocol or Gomocup's.

GTP and NBoard are for Othello, and Gomocup for Gomoku. Commands come on standard input.
"""

import argparse
import contextlib

from plyground._base import registry
from plyground._support.processes import private_stdio
from plyground.agents import AgentLike
from plyground.cli import _options
from plyground.protocols._specs import SERVERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("protocol", choices=SERVERS, type=str.lower)
    parser.add_argument(
        "agent",
        nargs="?",
        help=f"by default the game's engine; {_options.AGENT_HELP}",
    )


def serve(protocol: str, agent: str | None) -> None:
    game, server = SERVERS[protocol]
    opened: contextlib.AbstractContextManager[AgentLike | None]
    opened = _options.agent(agent, registry.named(game)) if agent else contextlib.nullcontext()
    # The streams come first, because importing a user's module may print too.
    with private_stdio() as streams, opened as player:
        server(player, *streams).serve()


def run(arguments: argparse.Namespace) -> None:
    serve(arguments.protocol, arguments.agent)
