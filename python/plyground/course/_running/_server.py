"""The process that holds one student's code.

Each line that it reads is a pickled request: the name of a method of `Server`, and the arguments.
It answers in JSON, which the teacher's process can read whatever the student's code has done.
"""

import base64
import functools
import io
import json
import os
import pickle
import random
import sys
from pathlib import Path
from typing import IO, Any
from weakref import WeakSet

import numpy as np

from plyground._base.agent import Agent, AgentLike
from plyground._base.registry import describe as describe_game
from plyground._core import Board, Forfeit, ParseError
from plyground._support import errors, user_code
from plyground._support.processes import MAX_LINE_BYTES, limit_memory, private_stdio
from plyground.agents import AlphaBeta, Expectimax, Expectiminimax
from plyground.course._running import _loading, _moves
from plyground.course._student_code import describe
from plyground.protocols._specs import parse_agent

Reply = dict[str, Any]

#: Begins each line of a long reply but its last.
CONTINUED = "+"


def _search(board: Board, depth: int, evaluator: Any) -> Agent:
    game = describe_game(board)
    if game.players == 1:
        return Expectimax(depth=depth, evaluator=evaluator)
    return (Expectiminimax if game.has_chance else AlphaBeta)(depth=depth, evaluator=evaluator)


@functools.cache
def _watchers() -> WeakSet["Server"]:
    """The servers that are told of each file that is opened.

    They share one audit hook, as none can be removed and a browser runs a whole class in line.
    """
    servers: WeakSet[Server] = WeakSet()

    def tell(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            for server in servers:
                server._opened.add(os.path.abspath(os.fsdecode(arguments[0])))

    sys.addaudithook(tell)
    return servers


class Server:
    """Each public method is a request. A reply with a "fault" is the student's failure."""

    def __init__(self) -> None:
        self._root = self._main = Path()
        self._loaded: Any = None
        self._agent: AgentLike
        self._opened: set[str] = set()

    def newly_opened(self) -> list[str]:
        """The submission's files that were opened since this was last asked."""
        paths, self._opened = list(map(Path, self._opened)), set()
        inside = (path for path in paths if path.is_relative_to(self._root))
        return [path.relative_to(self._root).as_posix() for path in inside]

    def _described(self, error: BaseException) -> str:
        return describe(error, main_file=self._main).replace(f"{self._root}{os.sep}", "")

    def start(self, root: str, game: tuple[str, ...], megabytes: int | None) -> Reply:
        """`game` has the name and the path of the module of a game written in Python."""
        self._root = Path(root)
        if game:
            user_code.load_file(game[1], name=game[0], shared=True)
        if megabytes is not None:
            limit_memory(megabytes << 20)
        return {}

    def seed(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed % 2**32)

    def choose_file(self, places: list[str], name: str) -> Reply:
        self._main = _loading.main_file([self._root / place for place in places], name)
        _watchers().add(self)
        return {"file": self._main.relative_to(self._root).as_posix()}

    def load(self, name: str, seed: int) -> Reply:
        self.seed(seed)
        try:
            self._loaded, cell_errors = _loading.load(self._main, name, self._root)
        except (_loading.NotLoaded, ParseError) as error:
            is_ours = errors.users_frame(error) is None
            return {"fault": str(error) if is_ours else self._described(error)}
        return {"errors": cell_errors}

    def make_agent(self, board: Board, depth: int | None) -> Reply:
        """What was loaded is an agent, or with a depth an evaluator, or a class of either."""
        made = self._loaded() if isinstance(self._loaded, type) else self._loaded
        self._agent = made if depth is None else _search(board, depth, made)
        return {}

    def make_opponent(self, board: Board, text: str) -> Reply:
        os.chdir(self._root)
        self._agent = parse_agent(text, describe_game(board))
        return {}

    def move(self, board: Board, moves: list[Any], seed: int | None) -> Reply:
        """The place of the agent's move among `moves`. The first of a game comes with a seed."""
        if seed is not None:
            self.seed(seed)
        try:
            return {"move": moves.index(_moves.legal_move(self._agent, board, self._described))}
        except Forfeit as error:
            return {"fault": str(error)}

    def check(self, check: Any, board: Board) -> Reply:
        reply: Reply = check.judge(self._loaded, board, self._described)
        return reply

    def answer(self, request: bytes) -> Reply:
        try:
            method, *arguments = pickle.loads(base64.b64decode(request))
            reply: Reply = getattr(self, method)(*arguments)
        except BaseException as error:
            reply = {"fault": self._described(error)}
        return reply | {"opened": self.newly_opened()}


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    server, size = Server(), MAX_LINE_BYTES - len(CONTINUED)
    for request in io.BufferedReader(requests):  # type: ignore[type-var]
        text = json.dumps(server.answer(request))
        *first, last = (text[at : at + size] for at in range(0, len(text), size))
        replies.write("".join([*(f"{CONTINUED}{p}\n" for p in first), f" {last}\n"]).encode())


def main() -> None:
    sys.dont_write_bytecode = True
    with private_stdio() as pipes, open(os.devnull, "w", encoding="utf-8") as nowhere:
        # Reading what a search prints at every node would take time from the others.
        sys.stdout = sys.stderr = nowhere
        _serve(*pipes)
