"""From a model's raw output to plain text or LaTeX. Its markup ends here."""

import html
import re
from collections.abc import Iterator

from ppocr6.extents import Extent
from ppocr6.vlm.faults import Fault
from ppocr6.vlm.profiles import Grammar

MATHS = "\ufffc"  # stands for a formula within text
BLOCK_GRID = 1000  # HPD-Parsing's coordinates

_JOINERS = "\u200c\u200d"  # unseen, but part of Persian and Indic spelling
_CONTROL = re.compile(r"\A\s*<think>.*?</think>|<\|\w+\|>|</s>|<end_of_utterance>", re.DOTALL)
_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_DOCTAG = re.compile(
    r"""</?(?:doctag|text|paragraph|title|section_header_level_\d|caption|footnote|list_item
    |page_(?:header|footer|break)|(?:un)?ordered_list|checkbox_(?:un)?selected|picture|chart|code
    |formula|form|key_value_region|(?:key|value|link)_\d+|group|inline|references|otsl|smiles
    |[felux]cel|[cr]hed|srow|nl|loc_\d+|_\w+_|logo|signature|stamp|other|icon|(?:bar|qr)_code)>""",
    re.VERBOSE,
)
_BREAK = re.compile(r"</?(?:br|p|div|li|table|thead|tbody|tr|td|th)\b[^<>]{0,200}>|\\n(?![a-z])")
_STYLE = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|span)(?: [^<>]{0,200})?>|\*\*|^#{1,6} ", re.M)
_INLINE_MATHS = re.compile(
    r"\\\(.{1,400}?\\\)|\\\[.{1,400}?\\\]|\$\$.{1,400}?\$\$"
    r"|\$(?=[^$]{0,400}[\\^_{])[^$]{1,400}\$(?!\d)|\$ ?[A-Za-z] ?\$",  # but not two prices
    re.DOTALL,
)
_DELIMITERS = re.compile(r"(?<!\\)(?:\\[\[\]()]|\$)")
_BLOCK = re.compile(r"\s*\w+\s*\[\s*(\d{1,4}),\s*(\d{1,4}),\s*(\d{1,4}),\s*(\d{1,4})\s*\]")


def bare(content: str) -> str:
    """Without what a chat template or a chatty model puts round an answer."""
    return _FENCE.sub("", _CONTROL.sub("", content).strip())


def text_in(content: str, grammar: Grammar) -> str:
    """With single spaces, and `MATHS` in place of each formula."""
    if grammar == "doctags":  # its text is not escaped or styled
        content = re.sub("<formula>.{0,2000}?</formula>", MATHS, content)
    else:
        content = html.unescape(_STYLE.sub("", _BREAK.sub(" ", content)))
    spaced = " ".join(_INLINE_MATHS.sub(MATHS, _DOCTAG.sub(" ", content)).split())
    return "".join(sign for sign in spaced if sign.isprintable() or sign in _JOINERS)


def latex_in(content: str) -> str:
    """One formula on one line, with no delimiters. Several become the rows of one."""
    pieces = _DELIMITERS.split(re.sub("</formula>", "$", content))
    rows = [" ".join(_DOCTAG.sub(" ", piece).split()) for piece in pieces]
    latex = r" \\ ".join(row for row in rows if row)
    depth = 0
    for sign in re.findall(r"\\begin\b|\\end\b|\\.|[{}]", latex):
        depth += (sign in ("{", r"\begin")) - (sign in ("}", r"\end"))
        if depth < 0:
            break
    if depth or not latex.isprintable():
        raise Fault("the answer is not well-formed LaTeX")
    outside = latex.partition(r"\begin")[0] + latex.rpartition(r"\end")[2]
    if re.search(r"\\\\|(?<!\\)&", outside):  # no renderer takes rows outside an environment
        return rf"\begin{{aligned}} {latex} \end{{aligned}}"
    return latex


def blocks_in(content: str) -> Iterator[tuple[Extent, str]]:
    """HPD-Parsing's page: each block's box, in shares of the picture, and its raw content."""
    for block in content.split("<BLOCK>")[1:]:
        head, _, body = block.partition("<CHILD>")
        if (place := _BLOCK.match(head)) and body.strip():
            yield Extent(*(int(edge) / BLOCK_GRID for edge in place.groups())), body.strip()
