"""How often self-play's resignations would have been wrong."""

from collections.abc import Iterable
from typing import NamedTuple

from plyground._support.text import counted
from plyground.arena._statistics import score_interval
from plyground.data._rows import Columns

KEYS = ("resigned", "would_resign", "value", "truncated")


class Resignations(NamedTuple):
    """What a threshold for resigning did. AlphaGo Zero kept the false positive rate under 5%.

    Attributes:
        resigned: The games that a side gave up.
        played_on: The games in which a side would have, and that went on to their end.
        false_positives: Those of them that the side drew or won.
        false_positive_rate: Their share; None if no game was played on.
        interval: Its 95% interval.
    """

    resigned: int
    played_on: int
    false_positives: int
    false_positive_rate: float | None
    interval: tuple[float, float]

    def __str__(self) -> str:
        told = f"{counted(self.resigned, 'game')} resigned, and {self.played_on:,} played on"
        if self.false_positive_rate is None:
            return told
        return (
            f"{told}: {self.false_positive_rate:.1%} false positives (95% interval "
            f"{self.interval[0]:.1%} to {self.interval[1]:.1%})"
        )


def count(batches: Iterable[Columns]) -> Resignations:
    resigned, saved = 0, []
    for rows in batches:
        resigned += int(rows["resigned"].sum())
        saved += (rows["value"][rows["would_resign"] & ~rows["truncated"]] >= 0).tolist()
    if not saved:
        return Resignations(resigned, 0, 0, None, (0.0, 1.0))
    # Each game is a trial, as a pair of games is in a match.
    interval = score_interval([float(each) for each in saved for _ in range(2)])
    return Resignations(resigned, len(saved), sum(saved), sum(saved) / len(saved), interval)
