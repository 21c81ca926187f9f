"""Counts that add up over images, and the scores that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Ratio:
    part: float = 0
    whole: float = 0

    @classmethod
    def f1(cls, hits: int, expected: int, found: int) -> "Ratio":
        """The harmonic mean of precision and recall."""
        return cls(2 * hits, expected + found)

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.part + other.part, self.whole + other.whole)


Tally: TypeAlias = Mapping[str, Ratio]
"""By the name of the metric."""

METRICS = {
    "hmean": "H-mean",
    "line_accuracy": "Line accuracy",
    "line_cer": "Line CER",
    "cer": "CER",
    "word_f1": "Word F1",
    "number_f1": "Number F1",
    "teds": "TEDS",
    "surplus_tables": "Surplus tables",
}


def scores(*tallies: Tally) -> dict[str, float]:
    """Pool the counts, so that a full page weighs more than a sparse one.

    TEDS runs from 0 to 1, surplus tables are a count, and the rest are percentages.
    """
    result = {}
    for name in METRICS:
        total = sum((tally[name] for tally in tallies if name in tally), Ratio())
        if not total.whole:
            continue
        if name == "surplus_tables":
            result[name] = total.part
        elif name == "teds":
            result[name] = round(total.part / total.whole, 3)
        else:
            result[name] = round(100 * total.part / total.whole, 2)
    return result
