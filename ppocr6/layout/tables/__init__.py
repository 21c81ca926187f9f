"""Tables, from the surest evidence to the weakest.

`ruled` finds full grids, `framed` tables between horizontal rules, and `unruled` those that only
white space shapes. The last two leave their rows and columns to `aligned`.
"""

from ppocr6.layout.tables.framed import take_framed
from ppocr6.layout.tables.ruled import take_ruled
from ppocr6.layout.tables.table import Table
from ppocr6.layout.tables.unruled import split_unruled

__all__ = ["Table", "split_unruled", "take_framed", "take_ruled"]
