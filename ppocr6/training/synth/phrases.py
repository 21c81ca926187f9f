"""What lines say: prose, headings, form fields, receipt rows, amounts, dates and codes."""

import string

from ppocr6.common.scripts import UNREADABLE
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.unknown import with_unknown
from ppocr6.training.synth.vocabulary import Vocabulary

# In a pattern, 0 is any digit, 9 a digit from 1, Z a zero, R a raised digit, A a capital, and w a
# word; the rest is itself.
_AMOUNTS = """
0.00 0.00 0.00 90.00 90.00 900.00 9,000.00 0,00 90,00 9.000,00 90,000 9,000,000 0.0 90.0 9,000 9.000
9_000,00 0,0 900,00
"""
_NUMBERS = """
0 9 9 90 90 90 900 900 9000 00000 000000 00000000 0000000000000 1900 1800 2000 90% 0.0% 9% (9) (90)
[90] 9. 9) 9x x9 #900 9/9 90-90 9.9.9 90° +90 -9 §9 90g 900ml 9kg 90mm 900G 9th 90's 9½ *9 @0.00
0 9 900 9000 00000000 №9 №_900 9¼ 9¾ 9⅓ ⅔ 9⅛ ⅜ ⅝ ⅞ 90m² 9m³ 9.9 9.9. 9.9.9. ±9 ≤90 ≥9 ≈900 9×90 90μg
Z0 ZZ9 ZZ0000 ZZZZ000 ZZZ000000000 ZZ000000 Z.00 Z.ZZ 9_×_9 90_×_900 1ZR 1ZR 9RR 9.0_×_1ZR 900R
1Z⁻R 90_°C 9_-_9
"""
_CODES = """
000-000-0000 (000)_000-0000 00-0000_0000 00-00000000 +90_900_000_000 000-0000 A000 AA-0000 AA00000
000000-A (0000000-A) AAA000000 A9A_9AA 00/AA/000 AA0A00A 9A 90A A9 A-90 A/A A&A A.A. A.A.A. AAA AA
AAAA (A) (AAA) No._900 No.90, p._900 w@w.com www.w.com https://w.org/w w.w@w.net w/w w(s) <w> w=90
AA0.00 OO00 O0A0 A0O00 w() w[0] {w} w(w,_9) >>> #_w AZ9 AAZZZ0000 AZZ9 -w --w w_-w
"""
_MONTHS = "January February March April May June July August September October November December"
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIV XV XVI XVIII XIX XX XL ii iii iv vi"
_LABELS = """
Total Subtotal Tax VAT Cash Change Qty Price Amount Discount Item Invoice Receipt Date Time Tel Fax
Phone Name Address No. Ref Page To From Subject Description Code Unit Balance Card Signature Account
"""
_ENCLOSURES = ("“”", "“”", '""', '""', "()", "()", "()", "‘’", "''", "[]", "«»", ("« ", " »"), "„“")
_STOPS = list(",,,,,,,,,,,,......;;::!?")
_STOPS += [" ;", " :", " !", " ?", " —", " –", " -", "...", ".”", ",”"]
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_BULLETS = "••••-–—*·✓✗☐☑☒→■"
_TONOS = dict(zip(map(ord, "ΆΈΉΊΌΎΏ"), "ΑΕΗΙΟΥΩ", strict=True))  # Greek in capitals drops it
_ELISIONS = ("l", "l", "d", "d", "qu", "n", "s", "c", "j", "L")


class Phrases:
    """Texts of about a given length, in the words of one vocabulary."""

    def __init__(self, rng: Rng, vocabulary: Vocabulary, charset: str) -> None:
        self.rng, self.vocabulary, self.charset = rng, vocabulary, charset

    def any(self, length: int) -> str:
        kinds = (self.prose, self.heading, self.field, self.row, self.figures, self.jumble)
        text = self.rng.choices((*kinds, self.zone), (47, 15, 12, 12, 11, 2.5, 0.5))[0](length)
        if UNREADABLE in self.charset and self.rng.chance(0.05):
            text = with_unknown(self.rng, text)
        return f"{self.rng.choice(_BULLETS)} {text}" if self.rng.chance(0.025) else text

    def prose(self, length: int) -> str:
        rng = self.rng
        if self.vocabulary.running:
            return self.vocabulary.passage(rng, length)
        text = ""
        while len(text) < length:
            word = self._prose_word()
            if text.endswith((". ", "? ", "! ")) or rng.chance(0.1):
                word = word[0].upper() + word[1:]
            if rng.chance(0.035):
                opening, closing = tuple(rng.choice(_ENCLOSURES))
                word = rng.choice((opening + word, word + closing, opening + word + closing))
            if rng.chance(0.15):
                word += rng.choice(_STOPS)
            if rng.chance(0.006):  # a footnote's mark
                word += "".join(rng.choices(_RAISED, k=rng.randint(1, 2)))
            if self.vocabulary.is_unspaced and rng.chance(0.85):
                text += word
                continue
            text += word + (rng.choice("---—") if word[-1].isalpha() and rng.chance(0.03) else " ")
        text = text.strip()
        return text + "-" if text[-1].isalpha() and rng.chance(0.05) else text

    def heading(self, length: int) -> str:
        text = self.prose(length)
        return _upper(text) if self.rng.chance(0.7) else string.capwords(text)

    def capitals(self, length: int) -> str:
        return _upper(self.row(length))

    def field(self, length: int) -> str:
        """A label and its value, as on a form."""
        rng = self.rng
        label = rng.choice(_LABELS.split()) if rng.chance(0.3) else self._word().capitalize()
        text = label + rng.choice((":", ":", ":", " :", ".", " #", "", ""))
        while len(text) < length:
            value = self.figure() if rng.chance(0.55) else self._name()
            text += value if text[-1] == ":" and rng.chance(0.15) else " " + value
        return _upper(text) if rng.chance(0.45) else text

    def row(self, length: int) -> str:
        """Clipped names among numbers, as on a receipt or in an address."""
        rng, text = self.rng, ""
        while len(text) < length:
            word = self._name()
            if rng.chance(0.15):
                word = word[0] + "".join(c for c in word[1:] if c not in "aeiou")
            text += self.figure() if rng.chance(0.25) else word
            text += rng.choices((" ", ", ", ". ", ",", ".", "/", "-", " & "), (24, 2, *[1] * 6))[0]
        return (_upper(text) if rng.chance(0.65) else text).strip()

    def figures(self, length: int) -> str:
        text = self.figure()
        while len(text) < length - 3:
            text += " " + self.figure()
        return text

    def jumble(self, length: int) -> str:
        """Characters at random, so that the rarest are seen too."""
        rng, text = self.rng, ""
        start = rng.randrange(len(self.charset))  # neighbours in it are mostly of one script
        pool = self.charset[max(0, start - 30) : start + 30]
        pool = pool if rng.chance(0.5) else string.printable[:94]
        while len(text) < length:
            text += "".join(rng.choices(pool, k=rng.randint(1, 6))) + " "
        return text.strip()

    def zone(self, length: int) -> str:
        """The machine-readable zone of a passport."""
        rng, text = self.rng, ""
        while len(text) < length:
            pattern = rng.choice(("AAAAAA", "AAAA", "0000000", "A0000000", "000A00"))
            text += self._fill(pattern) + "<" * rng.choice((0, 1, 1, 2, 4))
        return text

    def display(self) -> str:
        """What a meter or a clock shows."""
        patterns = "90.0 900.00 0.000 00000 00000.0 00:00 9:00 -9.0 900 90"
        return self._fill(self.rng.choice(patterns.split()))

    def figure(self) -> str:
        kind = self.rng.choices((_AMOUNTS, _NUMBERS, _CODES, None), (27, 31, 27, 15))[0]
        if kind is None:
            return self._moment()
        text = self._fill(self.rng.choice(kind.split()))
        return self._money(text) if kind is _AMOUNTS else text

    def _money(self, amount: str) -> str:
        rng = self.rng
        if rng.chance(0.35) and amount[-3] in ".,":
            amount = amount[:-2] + rng.choice(("00", "00", "50", "90"))
        rarer = rng.choice(("₹{}", "₹ {}", "{} ₽", "{}₫", "{} ₴", "₩{}"))
        forms = ("${}", "${}", "€{}", "£{}", "¥{}", "$ {}", "{} €", "-{}", "({})", "{}%", rarer)
        if rng.chance(0.1):
            return self._fill(rng.choice(("AA", "AA_", "AAA_"))) + amount
        return rng.choice(forms).format(amount) if rng.chance(0.3) else amount

    def _moment(self) -> str:
        rng = self.rng
        day, month, year = rng.randint(1, 31), rng.randint(1, 12), rng.randint(1950, 2040)
        name, mark = _MONTHS.split()[month - 1], rng.choice("///-.")
        clock = f"{rng.randrange(24):02}:{rng.randrange(60):02}"
        forms = (
            f"{day:02}{mark}{month:02}{mark}{year}",
            f"{month}{mark}{day}{mark}{year % 100:02}",
            f"{day:02}{mark}{month:02}{mark}{year % 100:02}",
            f"{year}-{month:02}-{day:02}",
            f"{name} {day}, {year}",
            f"{day} {name[:3]} {year}",
            f"{clock}:{rng.randrange(60):02}",
            clock + rng.choice(("", " AM", " PM", "pm")),
        )
        return rng.choice(forms)

    def _fill(self, pattern: str) -> str:
        pools = {"0": "0" + string.digits, "9": "1123456789", "A": string.ascii_uppercase, "_": " "}
        pools |= {"Z": "0", "R": _RAISED[1:]}
        pieces = pattern.split("www.")
        return "www.".join(
            "".join(self._word() if c == "w" else self.rng.choice(pools.get(c, c)) for c in piece)
            for piece in pieces
        )

    def _word(self) -> str:
        return self.vocabulary.word(self.rng)

    def _name(self) -> str:
        """An initial, or a word that is more often a noun than an article."""
        if self.rng.chance(0.06):
            return self.rng.choice(string.ascii_uppercase) + "."
        return max(self._word(), self._word(), key=len).capitalize()

    def _prose_word(self) -> str:
        rng, word = self.rng, self._word()
        if rng.chance(0.03):
            return self.figure() if rng.chance(0.8) else rng.choice(_ROMAN.split())
        if word[0] in "aeiouéêh" and len(word) > 2 and rng.chance(0.5 * self.vocabulary.elides):
            word = f"{rng.choice(_ELISIONS)}'{word}"
        if word == "i":
            return "I"
        return word.replace("'", "’") if rng.chance(0.7) else word


def _upper(text: str) -> str:
    return text.upper().translate(_TONOS)
