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
from typing import Any

import numpy as np

from plyground._core import Board, Forfeit
from plyground._processes import quoted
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
        return {"fault": quoted(f"gave up: {resignation}")}
    except BaseException as error:
        return {"fault": quoted(f"raised {describe(error)}")}
    try:
        board.push(answer)
    except TypeError:
        return {"fault": quoted(f"returned {reprlib.repr(answer)}, which is not a move")}
    except ValueError as error:
        return {"fault": quoted(f"played illegally: {error}")}
    return {"move": board.pop()}


def _serve(path: Path, seed: int) -> None:
    # The student's print and input must not touch the pipes, so those move to other descriptors.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "w", buffering=1) as replies:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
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
            print(json.dumps({"fault": quoted(cause)}), file=replies)
            return
        print("{}", file=replies)
        for request in requests:
            print(json.dumps(_reply(agent, pickle.loads(base64.b64decode(request)))), file=replies)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), int(sys.argv[2]))
    # A thread that the student left running must not keep the process alive.
    os._exit(0)
