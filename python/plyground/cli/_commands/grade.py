"""Mark a class's submissions against an assignment, and write feedback for each student.

Each part of each submission runs in its own process, under limits of time and memory. This is not
a security sandbox: the files run with all your rights, so run only code that you trust.
"""

import argparse
import os
import statistics

from plyground._support.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="the TOML file that states it")
    add("folder", metavar="SUBMISSIONS", help="a folder or a zip, as a course system hands it over")
    add("--out", default="marks", metavar="MARKS", help="a folder for the results (default marks)")
    add("--threads", type=int, help="students marked at once; by default one for each core")


def run(arguments: argparse.Namespace) -> None:
    from plyground.course._marking._grading import MARKS, grade

    reports = grade(arguments.assignment, arguments.folder, arguments.out, arguments.threads)
    totals, points = [report.total for report in reports], reports[0].assignment.points
    print(
        f"Marked {counted(len(totals), 'submission')} out of {points:g}: lowest {min(totals):g}, "
        f"median {statistics.median(totals):g}, highest {max(totals):g}."
    )
    marks, index = (os.path.join(arguments.out, name) for name in (MARKS, "index.html"))
    print(printable(f"The marks are in {marks}, and {index} leads to each student's feedback."))
