"""The process that holds one student's agent: `python -m ... FILE SEED [MODULE PATH]`.

It reads a pickled board and its legal moves from each line, and writes a line of JSON: `{"move":
n}`, which is a place among those moves, or `{"fault": reason}`. Its first line, `{}` or a fault,
says whether the file loaded. MODULE, at PATH, defines a game written in Python.
"""

import base64
import json
import os
import pickle
import random
import reprlib
import sys
from pathlib import Path
from typing import IO, Any

import numpy as np

from plyground._core import Board, Forfeit
from plyground._support import user_code
from plyground._support.processes import private_stdio, read_lines
from plyground._support.text import shortened
from plyground.agents import AgentLike
from plyground.course._student_code import describe

#: Not the file's own name, which may be that of a module that the student imports.
_MODULE = "contestant"


def _load(path: Path) -> AgentLike:
    module = user_code.load_file(path, name=_MODULE)
    agent: Any = getattr(module, "agent", None)
    if not callable(agent):
        raise Forfeit("the file defines no function called agent")
    loaded: AgentLike = agent() if isinstance(agent, type) else agent
    return loaded


def _reply(agent: AgentLike, board: Board, moves: list[Any]) -> dict[str, Any]:
    try:
        answer = agent(board.copy())
    except Forfeit as resignation:
        return {"fault": shortened(f"gave up: {resignation}")}
    except BaseException as error:
        return {"fault": shortened(f"raised {describe(error)}")}
    try:
        board.push(answer)
    except TypeError:
        return {"fault": shortened(f"returned {reprlib.repr(answer)}, which is not a move")}
    except ValueError as error:
        return {"fault": shortened(f"played illegally: {error}")}
    return {"move": moves.index(board.pop())}


def _serve(path: Path, seed: int, game: list[str], requests: IO[bytes], replies: IO[bytes]) -> None:
    def say(reply: dict[str, Any]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")

    sys.dont_write_bytecode = True
    if game:
        user_code.load_file(game[1], name=game[0], shared=True)
    os.chdir(path.parent)
    sys.argv[:] = [str(path)]
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        agent = _load(path)
    except BaseException as error:
        cause = str(error) if isinstance(error, Forfeit) else describe(error)
        say({"fault": shortened(cause)})
        return
    say({})
    for request in read_lines(requests):
        say(_reply(agent, *pickle.loads(base64.b64decode(request or ""))))


if __name__ == "__main__":
    with private_stdio() as pipes:
        _serve(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:], *pipes)
