"""Solved Othello positions, as OBF or as JSON."""

import json
from typing import Any

from plyground import othello
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.formats._reading import load
from plyground.othello._game import STANDARD_SIZE


def print_solutions(
    path: str, threads: int | None, *, outcome_only: bool, table_mb: int | None, as_json: bool
) -> None:
    """Solves the last position of each game in a file."""

    boards = [game.board for game in load(path)]
    if not boards:
        checks.warn(f"{path}: no positions found")
    for number, board in enumerate(boards, 1):
        if board.game != "othello":
            raise ValueError(f"{path}: game {number} is {board.game}, not Othello")
        if board.size > STANDARD_SIZE:
            raise ValueError(f"{path}: game {number} is 10x10, and the solver takes 4x4 to 8x8")
    options: dict[str, Any] = {"outcome_only": outcome_only}
    if table_mb is not None:
        options["table_mb"] = table_mb
    solutions = []
    with Progress(len(boards), "positions", enabled=as_json) as progress:
        for board in boards:
            solution = othello.solve(board, threads, **options)
            if as_json:
                solutions.append(_fields(solution))
                progress.finish_batch(1)
            else:
                print(_obf_line(solution), flush=True)
    if as_json:
        print(json.dumps({"solutions": solutions}))


def _fields(solution: othello.Solution) -> dict[str, Any]:
    line = [solution.board.move_name(move) for move in solution.pv]
    return {
        "board": solution.board.to_string(),
        "move": line[0] if line else None,
        "score": solution.score,
        "pv": line,
        "nodes": solution.nodes,
        "seconds": solution.seconds,
    }


def _obf_line(solution: othello.Solution) -> str:
    """A finished game stands bare, as OBF has no score without a move."""
    board, move = solution.board, solution.move
    if move is None:
        return f"{board.to_string()};"
    name = "PA" if move == board.pass_move else board.move_name(move).upper()
    return f"{board.to_string()}; {name}:{solution.score:+d};"
