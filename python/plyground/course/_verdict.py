"""What a check of a student's function found."""

from dataclasses import KW_ONLY, dataclass

from plyground._core import Board
from plyground.evaluators import EvaluatorLike
from plyground.viz import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The outcome of a check. It is true if the function passed, so it can be asserted.

    Attributes:
        passed: Whether the function gave the expected answer everywhere.
        message: What happened, in words.
        board: The smallest position found on which they differ; None if there is none.
        depth: The depth of the search that differs there; None for other checks.
        expected: The right answer there. For a search that prunes too little, the leaves needed.
        found: The student's answer there, or the exception that the function raised.
        evaluator: What the search was given there, to repeat it with `trace`.
        picture: That search's tree, with the nodes that were expected and those visited.
    """

    passed: bool
    message: str
    board: Board | None = None
    depth: int | None = None
    expected: object = None
    found: object = None
    _: KW_ONLY
    evaluator: EvaluatorLike | None = None
    picture: Picture | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message if self.board is None else f"{self.message}\n{self.board}"

    def _ipython_display_(self) -> None:
        # Plain outputs, because sites that show notebooks remove pictures from HTML.
        from IPython.display import display

        print(self.message)
        for part in (self.board, self.picture):
            if part is not None:
                display(part)  # type: ignore[no-untyped-call]
