"""Reading all the lines of a page, cheapest reader first."""

from collections.abc import Sequence

from ppocr6.arrays import Floats, Pixels
from ppocr6.document import Line
from ppocr6.geometry import heights, lengths
from ppocr6.recognition.cascade import doubts, revise
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.strip import Strip
from ppocr6.recognition.words import to_line
from ppocr6.runtime.workers import Job


class Recognizer:
    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers

    def read(
        self, places: Sequence[tuple[Pixels, Floats]], allowed: str | None, job: Job
    ) -> list[Line]:
        def run(place: tuple[Pixels, Floats]) -> Line:
            strip = Strip.cut(*place)
            glyphs = self._readers[0].read(strip, allowed)
            for reader in self._readers[1:]:
                glyphs = revise(reader, strip, glyphs, doubts(strip, glyphs), allowed)
            return to_line(strip, glyphs)

        return job.map(run, places, cost=lambda place: float(lengths(place[1]) / heights(place[1])))
