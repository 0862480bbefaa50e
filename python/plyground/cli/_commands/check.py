"""Mark your own work against an assignment, before you hand it in.

The exit status is 0 with full marks, and otherwise 1.
"""

import argparse
import os

from plyground._support.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="the TOML file that states it")
    add("file", metavar="FILE", help="what you will hand in: a script, notebook, zip or folder")
    add("--out", metavar="DIR", help="also write feedback.html, with pictures, and results.json")


def run(arguments: argparse.Namespace) -> int:
    from plyground.course._marking._grading import check

    report = check(arguments.assignment, arguments.file, arguments.out)
    print(report)
    if arguments.out is not None:
        print(printable(f"The pictures are in {os.path.join(arguments.out, 'feedback.html')}."))
    elif any(len(mark.drawings) > 1 for mark in report.marks):
        print("Add --out DIR for a page that draws the search's tree.")
    return int(any(mark.share < 1 for mark in report.marks))
