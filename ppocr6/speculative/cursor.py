"""Where the output has got to in a draft that it follows only roughly.

A hidden Markov model over the places in the draft. At each symbol the output either copies the
draft or strays from it: it writes something else, and comes back at the same place, a little
further on, or anywhere. One symbol after a mismatch is usually enough to tell which.
"""

import numpy as np
from numpy.typing import NDArray

RETURN = 0.35  # that the output is back on the draft after a stray symbol
USES = np.array([0.4, 0.5, 0.1])  # that a stray symbol stands for 0, 1 or 2 of the draft's
OMIT = 0.25  # that a mismatch begins by leaving symbols out
ANY_SYMBOL = 0.03  # the chance of one particular stray symbol
SKIPS = np.array([0.0, 0.5, *(0.1 * 0.8 ** np.arange(30))]) * 0.9  # by the number left out
JUMP = 0.1  # that what is left out ends anywhere at all, as when cells come in another order


class Cursor:
    def __init__(self, symbols: NDArray[np.int_], keeps: NDArray[np.float64]) -> None:
        """`keeps` has each symbol's chance of being copied by an output that has come up to it."""
        self._symbols = np.append(symbols, -1)  # a place for the end
        self._keeps = np.append(keeps, 0.0)
        self._on = np.zeros(len(self._symbols))  # has just copied the symbol before this place
        self._astray = np.zeros(len(self._symbols))
        self._on[0] = 1.0

    def advance(self, symbol: int) -> None:
        ready, straying = self._outlook()
        copied = ready * self._keeps * (self._symbols == symbol)
        strayed = straying * ANY_SYMBOL
        self._on = np.concatenate([[0.0], copied[:-1]])
        moved = np.convolve(strayed, USES)
        self._astray = np.append(moved[: len(strayed) - 1], moved[len(strayed) - 1 :].sum())
        total = self._on.sum() + self._astray.sum()
        self._on /= total
        self._astray /= total

    def places(self) -> NDArray[np.float64]:
        """For each symbol of the draft, the chance that the output comes to it next."""
        return self._outlook()[0][:-1]

    def _outlook(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """By place, the chances of trying the draft's symbol next and of writing another."""
        here = self._on + self._astray * RETURN
        lost = here * (1 - self._keeps)
        skipped = np.convolve(lost, SKIPS)[: len(lost)] + lost.sum() * JUMP / len(lost)
        return here + skipped * OMIT, lost * (1 - OMIT) + self._astray * (1 - RETURN)
