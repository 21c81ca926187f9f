"""A font for invisible text, in which every character is the same blank box."""

import struct
import zlib

from pikepdf import Array, Dictionary, Name, Object, Pdf, String

# In thousandths of the font's size, which is thus the height of a line.
WIDTH, ASCENT, DESCENT = 500, 800, 200

_NAME = "PPOCR6-Blank"
_LAST_CODE = 0xFFFF


class BlankFont:
    """Numbers characters as they first appear.

    With their code points as codes, those beyond U+FFFF would need two, which some readers drop.
    """

    def __init__(self) -> None:
        self._codes = {"\ufffd": 1}

    def encode(self, text: str) -> str:
        """A PDF string."""
        for character in text:
            if len(self._codes) < _LAST_CODE:
                self._codes.setdefault(character, len(self._codes) + 1)
        return "<" + "".join(f"{self._codes.get(character, 1):04X}" for character in text) + ">"

    def embed(self, pdf: Pdf) -> Object:
        """To be called once all text is encoded."""

        def stream(data: bytes, **entries: int) -> Object:
            return pdf.make_stream(zlib.compress(data), Filter=Name.FlateDecode, **entries)

        program = true_type()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{_NAME}"),
            Flags=5,  # fixed pitch, symbolic
            FontBBox=[0, -DESCENT, WIDTH, ASCENT],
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
            DW=WIDTH,
            CIDToGIDMap=stream(b"\0\1" * (len(self._codes) + 1)),  # Acrobat objects to glyph 0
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
            for character, code in self._codes.items()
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

    Glyph 1 is a diagonal: it has no area to paint, but PDFium takes a selection's size from it.
    """
    box = (0, -DESCENT, WIDTH, ASCENT)
    glyph = struct.pack(">h4h2H2B4h", 1, *box, 1, 0, 1, 1, 0, WIDTH, -DESCENT, ASCENT + DESCENT)
    version = 0x10000
    tables = {
        b"glyf": glyph,
        b"head": struct.pack(
            ">4I2H16x4h2H3h", version, version, 0, 0x5F0F3CF5, 3, 1000, *box, 0, 3, 2, 0, 0
        ),
        b"hhea": struct.pack(
            ">I3hH5h12xH", version, ASCENT, -DESCENT, 0, WIDTH, 0, 0, WIDTH, 1, 0, 2
        ),
        b"hmtx": struct.pack(">4H", WIDTH, 0, WIDTH, 0),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I6H16x", version, 2, 2, 1, 0, 0, 1),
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
