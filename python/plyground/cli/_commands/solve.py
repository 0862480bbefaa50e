"""Solve the Othello positions in a file exactly.

FILE is OBF: a line for each position, with its 16, 36 or 64 cells and the side to move. In a file
of games, the last position of each is solved. The output is OBF too, with a best move and the
mover's margin.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE")
    add("--outcome-only", action="store_true", help="find only win (+1), draw (+0) or loss (-1)")
    add("--threads", type=int, help="how many share each search; by default, all cores")
    add("--table-mb", type=int, help="the most memory for the table, in megabytes (default 256)")
    add("--json", action="store_true", help="print one JSON object, with lines, nodes and seconds")


def run(arguments: argparse.Namespace) -> None:
    from plyground.formats._solutions import print_solutions

    print_solutions(
        arguments.file,
        arguments.threads,
        outcome_only=arguments.outcome_only,
        table_mb=arguments.table_mb,
        as_json=arguments.json,
    )
