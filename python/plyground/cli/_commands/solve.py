"""Solve the Othello positions in a file exactly.

FILE is OBF: a line for each position, with its 64 cells and the side to move. In a file of games,
the last position of each is solved. The output is OBF too, with a best move and the mover's margin.
"""

import argparse
import json
from typing import Any

from plyground import othello


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE")
    add("--outcome-only", action="store_true", help="find only win (+1), draw (+0) or loss (-1)")
    add("--threads", type=int, help="how many share each search; by default, all cores")
    add("--table-mb", type=int, help="the most memory for the table, in megabytes (default 256)")
    add("--json", action="store_true", help="print one JSON object, with lines, nodes and seconds")


def run(arguments: argparse.Namespace) -> None:
    from plyground._support.progress import Progress
    from plyground.formats import load

    boards = [game.board for game in load(arguments.file)]
    for number, board in enumerate(boards, 1):
        if board.game != "othello":
            raise ValueError(f"{arguments.file}: game {number} is {board.game}, not Othello")
    options: dict[str, Any] = {"outcome_only": arguments.outcome_only}
    if arguments.table_mb is not None:
        options["table_mb"] = arguments.table_mb
    solutions = []
    with Progress(len(boards), "positions", enabled=arguments.json) as progress:
        for board in boards:
            solution = othello.solve(board, arguments.threads, **options)
            if arguments.json:
                solutions.append(_fields(solution))
                progress.finish_batch(1)
            else:
                print(_obf_line(solution), flush=True)
    if arguments.json:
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
    name = "PA" if move == othello.PASS else board.move_name(move).upper()
    return f"{board.to_string()}; {name}:{solution.score:+d};"
