"""Look-alikes such as O and 0, which the characters round them have to settle."""

import re
from dataclasses import replace

from ppocr6.recognition.reading import Reading

SURE = 0.98  # a character of this certainty stands
SURE_CASE = 0.7  # and so does a small letter among capitals
_IN_CAPITALS = re.compile(
    r"(?<![^\W_])(?:[A-Z]+0{1,2}[A-Z]+|0[A-Z]{3,}|0[a-z]{3,}|[A-Z]{3,}0)(?![^\W_]|[.,:/-]\d)"
)
# A small l there is more likely an I.
_AMONG_CAPITALS = re.compile("(?<=[A-ZÀ-ÖØ-Þ]{2})[a-km-z](?=[A-ZÀ-ÖØ-Þ]{2})")
_IN_NUMBER = re.compile(r"(?<![A-Za-z\d])\d[\d.,]*O[\d.,O]*(?![A-Za-z\d])|O(?=[.,]\d\d\b)")
# The second line of a passport's or visa's machine-readable zone, by ICAO 9303: after the number
# and its check digit come a state's letters, a date of birth, the sex and a date of expiry.
_TRAVEL_DOCUMENT = re.compile(
    r"^[A-Z\d<]{9}([\dO])([A-Z0<]{3})([\dO]{7})[MFX<]([\dO]{7})(?:[A-Z\d<]{8}){1,2}$"
)


def by_pattern(reading: Reading, allowed: str | None) -> Reading:
    text = reading.text
    if len(text) != len(reading.chars):
        return reading
    chars = list(reading.chars)
    for small in () if allowed else _AMONG_CAPITALS.finditer(text):
        if (char := chars[small.start()]).certainty < SURE_CASE:
            chars[small.start()] = char._replace(text=char.text.upper())

    def settle(span: tuple[int, int], sign: str, bar: float = SURE) -> None:
        for index in range(*span):
            is_open = chars[index].certainty < bar and sign in (allowed or sign)
            if chars[index].text in "O0" and is_open:
                chars[index] = chars[index]._replace(text=sign)

    if fields := _TRAVEL_DOCUMENT.match(text):
        for field, sign in enumerate("0O00", 1):
            settle(fields.span(field), sign, bar=2)
    for pattern, sign in (_IN_CAPITALS, "O"), (_IN_NUMBER, "0"):
        for word in pattern.finditer(text):
            settle(word.span(), sign)
    return replace(reading, chars=chars)
