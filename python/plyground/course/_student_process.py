"""The process that holds one student's agent: `python -m ... FILE SEED`.

It reads a pickled board from each line, and writes a line of JSON: `{"move": n}`, or `{"fault":
reason}`. Its first line, `{}` or a fault, says whether the file loaded.
"""

import base64
import importlib.util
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
from plyground._support.processes import private_stdio, read_lines
from plyground._support.text import shortened
from plyground.agents import AgentLike
from plyground.course._student_code import describe

#: Not the file's own name, which may be that of a module that the student imports.
_MODULE = "contestant"


def _load(path: Path) -> AgentLike:
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    agent: Any = getattr(module, "agent", None)
    if not callable(agent):
        raise Forfeit("the file defines no function called agent")
    loaded: AgentLike = agent() if isinstance(agent, type) else agent
    return loaded


def _reply(agent: AgentLike, board: Board) -> dict[str, Any]:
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
    return {"move": board.pop()}


def _serve(path: Path, seed: int, requests: IO[bytes], replies: IO[bytes]) -> None:
    def say(reply: dict[str, Any]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")

    os.chdir(path.parent)
    sys.path.append(str(path.parent))
    sys.argv[:] = [str(path)]
    sys.dont_write_bytecode = True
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
        say(_reply(agent, pickle.loads(base64.b64decode(request or ""))))


if __name__ == "__main__":
    with private_stdio() as pipes:
        _serve(Path(sys.argv[1]), int(sys.argv[2]), *pipes)
