"""Telling what a file is from its first bytes. Its name plays no part."""

import re
from pathlib import Path

from ppocr6.errors import InputError

HEAD_BYTES = 1032  # a PDF's header may follow 1024 bytes of junk

SUFFIXES = frozenset(
    {".pdf", ".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".bmp"}
    | {".gif", ".webp", ".avif", ".heic", ".heif", ".hif", ".jp2", ".j2k", ".jpf", ".jpx"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".pcx", ".dcx", ".psd", ".qoi", ".tga"}
)
"""The files to pick up in a folder, in lower case."""

# A closed list, as Pillow would also try formats that run other programs, such as EPS.
_READABLE = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{13}\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,6}avi[fs])",
    "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PNM": rb"P[1-6f]\s+[#\d]",
    "PCX": rb"\x0a[\0\2\3\5]\x01",
    "DCX": rb"\xb1\x68\xde\x3a",
    "PSD": rb"8BPS",
    "QOI": rb"qoif",
    "TGA": rb".(\0[\2\3\x0a\x0b]\0{4}.|\x01[\1\x09]\0\0..[\x10\x18\x20]).{8}[\1\x08\x10\x18\x20]",
}

_UNREADABLE = {
    "a ZIP archive or an office document": rb"PK\x03\x04",
    "an office document": rb"\xd0\xcf\x11\xe0|\{\\rtf",
    "an archive": rb"\x1f\x8b|Rar!|7z\xbc\xaf|.{257}ustar",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "DjVu": rb"AT&TFORM",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "DICOM": rb".{128}DICM",
    "SVG": rb"(?i:\W*(<.*)?<svg)",
    "a web page": rb"(?i:\W*<(!doctype html|html))",
    "a Git LFS pointer": rb"version https://git-lfs",
}


def identify(head: bytes) -> str:
    """The name of the format that starts with `head`: "PDF", "PNG", …"""
    if not head:
        raise InputError("the file is empty")
    if kind := _first_match(_READABLE, head):
        return kind
    other = _first_match(_UNREADABLE, head)
    if b"%PDF-" in head and not (other and "archive" in other):  # an archive may hold several
        return "PDF"
    raise InputError(f"not an image or a PDF ({f'it is {other}' if other else 'unknown format'})")


def looks_readable(path: Path) -> bool:
    """Whether to read a file that was found in a folder: by its extension, else its content."""
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return False
        with path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
    except OSError:
        return False
    return head.startswith(b"%PDF-") or _first_match(_READABLE, head) is not None


def _first_match(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, sign in signatures.items() if re.match(sign, head, re.S)), None)
