"""What a check of a student's function found."""

from dataclasses import dataclass

from plyground._core import Board


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The outcome of a check. It is true if the function passed, so it can be asserted.

    Attributes:
        passed: Whether the function gave the expected answer everywhere.
        message: What happened, in words.
        board: The smallest position found on which they differ; None if there is none.
        depth: The depth of the search that differs there; None for other checks.
        expected: The native answer there.
        found: The student's answer there, or the exception that the function raised.
    """

    passed: bool
    message: str
    board: Board | None = None
    depth: int | None = None
    expected: object = None
    found: object = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message if self.board is None else f"{self.message}\n{self.board}"

    def _ipython_display_(self) -> None:
        # Two plain outputs, because sites that show notebooks remove pictures from HTML.
        from IPython.display import display

        print(self.message)
        if self.board is not None:
            display(self.board)  # type: ignore[no-untyped-call]
