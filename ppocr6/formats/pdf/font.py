"""A font for invisible text: any character, as a blank box in any of several widths."""

import struct
import zlib
from itertools import accumulate

from pikepdf import Array, Dictionary, Name, Object, Pdf, String

# In thousandths of the font's size, which is thus the height of a line.
ASCENT, DESCENT = 800, 200
STEP = 100  # glyph n is n steps wide
_GLYPHS = 16

_NAME = "PPOCR6-Blank"
_CODES = 0xFFFF
_SPARE_CODES = 20_000  # the last are kept for new characters, not new widths


class BlankFont:
    """Numbers characters as they first appear.

    With their code points as codes, those beyond U+FFFF would need two, which some readers drop.
    """

    def __init__(self) -> None:
        self._entries = [("\ufffd", 5)]  # the character and steps of each code, from 1
        self._codes = {"\ufffd": {5: 1}}

    def code(self, character: str, width: float) -> tuple[int, int]:
        """The code for `character` at about `width`, and the width that it really has."""
        steps = min(max(round(width / STEP), 1), _GLYPHS - 1)
        known = self._codes.setdefault(character, {})
        if steps not in known and len(self._entries) < _CODES - _SPARE_CODES * bool(known):
            self._entries.append((character, steps))
            known[steps] = len(self._entries)
        code = known.get(steps) or next(iter(known.values()), 1)
        return code, self._entries[code - 1][1] * STEP

    def embed(self, pdf: Pdf) -> Object:
        """To be called once all text is encoded."""

        def stream(data: bytes, **entries: int) -> Object:
            return pdf.make_stream(zlib.compress(data), Filter=Name.FlateDecode, **entries)

        program = true_type()
        steps = [steps for _, steps in self._entries]
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{_NAME}"),
            Flags=4,  # symbolic
            FontBBox=[0, -DESCENT, _GLYPHS * STEP, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=-DESCENT,
            CapHeight=ASCENT,
            StemV=80,
            FontFile2=stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=descriptor.FontName,
            CIDSystemInfo=Dictionary(
                Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0
            ),
            FontDescriptor=pdf.make_indirect(descriptor),
            W=[1, [each * STEP for each in steps]],
            CIDToGIDMap=stream(struct.pack(f">{len(steps) + 1}H", 0, *steps)),
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=descriptor.FontName,
            Encoding=Name("/Identity-H"),
            DescendantFonts=Array([pdf.make_indirect(glyphs)]),
            ToUnicode=stream(self._to_unicode().encode()),
        )
        return pdf.make_indirect(font)

    def _to_unicode(self) -> str:
        entries = [
            f"<{code:04X}> <{character.encode('utf-16-be').hex()}>\n"
            for code, (character, _) in enumerate(self._entries, 1)
        ]
        tables = (entries[start : start + 100] for start in range(0, len(entries), 100))
        return (
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n"
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
            "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n"
            "1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n"
            + "".join(f"{len(table)} beginbfchar\n{''.join(table)}endbfchar\n" for table in tables)
            + "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
        )


def true_type() -> bytes:
    """The tables that PDF asks of an embedded TrueType font, with glyph 0 empty.

    The others are diagonals: no area to paint, but PDFium takes a selection's size from them.
    """
    widths = range(0, _GLYPHS * STEP, STEP)
    glyphs = [_diagonal(width) for width in widths[1:]]
    widest, version = widths[-1], 0x10000
    head = (version, version, 0, 0x5F0F3CF5, 3, 1000, 0, -DESCENT, widest, ASCENT, 0, 3, 2, 0, 0)
    hhea = (version, ASCENT, -DESCENT, 0, widest, 0, 0, widest, 1, 0, _GLYPHS)
    offsets = [0, *accumulate((len(glyph) // 2 for glyph in glyphs), initial=0)]
    tables = {
        b"glyf": b"".join(glyphs),
        b"head": struct.pack(">4I2H16x4h2H3h", *head),
        b"hhea": struct.pack(">I3hH5h12xH", *hhea),
        b"hmtx": b"".join(struct.pack(">2H", width, 0) for width in widths),
        b"loca": struct.pack(f">{len(offsets)}H", *offsets),
        b"maxp": struct.pack(">I6H16x", version, _GLYPHS, 2, 1, 0, 0, 1),
    }
    directory = struct.pack(">I4H", version, len(tables), 64, 2, 16 * len(tables) - 64)
    body = b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(struct.unpack(f">{len(padded) // 4}I", padded)) % 2**32
        offset = 12 + 16 * len(tables) + len(body)
        directory += struct.pack(">4s3I", tag, checksum, offset, len(table))
        body += padded
    return directory + body


def _diagonal(width: int) -> bytes:
    """One contour of two points: its box, its last point, no hints, two flags, then x and y."""
    box = (0, -DESCENT, width, ASCENT)
    return struct.pack(">5h2H2B4h", 1, *box, 1, 0, 1, 1, 0, width, -DESCENT, ASCENT + DESCENT)
