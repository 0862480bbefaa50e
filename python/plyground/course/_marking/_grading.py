"""Marking a whole class, or one submission."""

import collections
import functools
import threading
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

from plyground._support import checks, files
from plyground._support.progress import Progress
from plyground._support.text import counted, printable, shortened
from plyground.course import _pages
from plyground.course._marking import _assignment
from plyground.course._marking._assignment import STUDENT, TOTAL, Assignment
from plyground.course._marking._report import Report, figure
from plyground.course._running import _jobs
from plyground.course._running._student import Student
from plyground.course._submissions import Submission, collected, handed_in
from plyground.formats._tables import csv_line

MARKS = "marks.csv"


def _marked(
    assignment: Assignment, submissions: Sequence[Submission], threads: int
) -> list[Report]:
    reports = [Report(assignment, Student(each, assignment.conditions), []) for each in submissions]
    lock = threading.Lock()
    with Progress(len(reports) * len(assignment.parts), "parts") as bar:

        def mark(report: Report) -> None:
            for part in assignment.parts:
                report.marks.append(part.mark(report.student))
                with lock:
                    bar.finish_batch(1)

        jobs = [_jobs.Job(functools.partial(mark, report)) for report in reports]
        _jobs.run(jobs, threads, assignment.conditions.stop)
    return reports


def _report_doubts(reports: Sequence[Report]) -> None:
    doubts = collections.defaultdict(list)
    for report in reports:
        for part, mark in zip(report.assignment.parts, report.marks, strict=True):
            if mark.doubt is not None:
                doubts[part.name].append((report.name, mark.doubt))
    for name, cases in doubts.items():
        student, doubt = cases[0]
        checks.warn(
            f"the part {printable(name)} may itself be at fault for "
            f"{counted(len(cases), 'student')}, such as {printable(student)}: {shortened(doubt)}"
        )


def _write(assignment: Assignment, reports: Sequence[Report], out: Path) -> None:
    header = [STUDENT, *(part.name for part in assignment.parts), TOTAL]
    rows = [[report.name, *map(figure, report.points), figure(report.total)] for report in reports]
    out.mkdir(parents=True, exist_ok=True)
    # The teacher may have amended the old marks. Excel needs the byte order mark to read UTF-8.
    with files.keeping_old(out / MARKS):
        files.write_bytes(out / MARKS, "".join(map(csv_line, [header, *rows])).encode("utf-8-sig"))
    linked, remarks = [], []
    for report, row, file in zip(reports, rows, _pages.file_names(r[0] for r in rows), strict=True):
        report.write_page(out / "feedback" / f"{file}.html")
        report.write_for_gradescope(out / "gradescope" / file)
        name = _pages.link(urllib.parse.quote(f"feedback/{file}.html"), _pages.text(report.name))
        linked.append([name, *row[1:]])
        remarks += [f"{name}: {_pages.text(remark)}" for remark in report.remarks()]
    parts = [_pages.table(list(map(_pages.text, header)), linked, "Marks")]
    parts += ["<h2>Files</h2>", _pages.listing(remarks)] if remarks else []
    _pages.write(out / "index.html", f"{assignment.title}: marks", parts)


def grade(
    path: files.StrPath, folder: files.StrPath, out: files.StrPath, threads: int | None = None
) -> list[Report]:
    """Marks every submission in the folder, and writes the marks and the feedback."""
    out, threads = _pages.checked_folder(out, folder), checks.threads(threads)
    assignment = _assignment.read(path)
    with collected(folder, [out, *assignment.own_files]) as submissions:
        if not submissions:
            raise ValueError(f"{folder} holds no submissions, such as NAME.py for a student")
        reports = _marked(assignment, submissions, threads)
    _write(assignment, reports, Path(out))
    for report in reports:
        problem = report.student.submission.problem
        for remark in [problem] if problem else report.remarks():
            checks.warn(printable(f"{report.name}: {remark}"))
    _report_doubts(reports)
    return reports


def check(path: files.StrPath, file: files.StrPath, out: files.StrPath | None = None) -> Report:
    """Marks one script, notebook, zip or folder, exactly as `grade` would."""
    ignored = [] if out is None else [out := _pages.checked_folder(out, file)]
    assignment = _assignment.read(path)
    with handed_in(file, [*ignored, *assignment.own_files]) as submission:
        (report,) = _marked(assignment, [submission], 1)
    if out is not None:
        report.write_page(Path(out, "feedback.html"))
        report.write_for_gradescope(Path(out))
    _report_doubts([report])
    return report
