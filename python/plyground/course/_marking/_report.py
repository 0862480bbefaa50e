"""What one student is told: as text, as a page, and in Gradescope's format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plyground._support import files
from plyground._support.text import printable
from plyground.course import _pages
from plyground.course._marking._assignment import Assignment
from plyground.course._marking._parts import Mark, Part
from plyground.course._running._student import Student


def figure(points: float) -> str:
    return f"{points:.10g}"


@dataclass(frozen=True)
class Report:
    assignment: Assignment
    student: Student
    marks: list[Mark]

    @property
    def name(self) -> str:
        return self.student.submission.student

    def _marked(self) -> Iterator[tuple[Part, Mark]]:
        return zip(self.assignment.parts, self.marks, strict=True)

    @property
    def points(self) -> list[float]:
        return [part.earned(mark) for part, mark in self._marked()]

    @property
    def total(self) -> float:
        return round(sum(self.points), 2)

    def remarks(self) -> list[str]:
        """What became of the files, where that is not what the student may think."""
        submission, opened = self.student.submission, self.student.opened
        borrowed = [str(place) for place in submission.borrowed if str(place) in opened]
        lists = {
            "Not used": submission.unused(opened),
            "Used, but not part of the submission": [name for name in borrowed if name[0] != "_"],
        }
        return [f"{words}: {', '.join(names)}" for words, names in lists.items() if names]

    def _notes(self) -> list[str]:
        mains, is_several = self.student.main_files, len(self.student.submission.code) > 1
        sources = [f"{name} was taken from {file}" for name, file in mains.items() if is_several]
        skipped = [f"Passed over in the notebook: {error}" for error in self.student.cell_errors]
        return [*sources, *self.remarks(), *skipped]

    def _summary(self) -> str:
        return f"Total: {figure(self.total)} of {figure(self.assignment.points)}"

    @staticmethod
    def _heading(part: Part, mark: Mark) -> str:
        return f"{part.name}: {figure(part.earned(mark))} of {figure(part.points)}"

    @staticmethod
    def _details(mark: Mark) -> str:
        return f"{mark.message}\n{mark.position}".rstrip()

    def __str__(self) -> str:
        parts = (f"{self._heading(*each)}\n{self._details(each[1])}\n" for each in self._marked())
        lines = "\n".join([*parts, *self._notes(), self._summary()]).split("\n")
        return "\n".join(map(printable, lines))

    def write_page(self, path: Path) -> None:
        parts = [f"<p><b>{self._summary()}</b></p>"]
        for part, mark in self._marked():
            parts.append(f"<h2>{_pages.text(self._heading(part, mark))}</h2>")
            parts.append(f"<p>{_pages.text(mark.message)}</p>")
            # An image runs no script, whatever the student's process has put in it.
            parts += [drawing.html() for drawing in mark.drawings]
        if notes := self._notes():
            parts += ["<h2>Your files</h2>", _pages.listing(map(_pages.text, notes))]
        _pages.write(path, f"{self.assignment.title}: {self.name}", parts)

    def write_for_gradescope(self, folder: Path) -> None:
        tests = [
            {
                "name": part.name,
                "score": part.earned(mark),
                "max_score": part.points,
                "status": "passed" if mark.share == 1 else "failed",
                "output": self._details(mark),
            }
            for part, mark in self._marked()
        ]
        results = {"score": self.total, "output": "\n".join(self._notes()), "tests": tests}
        folder.mkdir(parents=True, exist_ok=True)
        files.write_bytes(folder / "results.json", f"{json.dumps(results, indent=2)}\n".encode())
