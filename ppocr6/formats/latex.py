"""LaTeX as it may stand in Markdown: a formula to a viewer with maths, and text to any other."""

import re

from ppocr6.formats.characters import printable

# Viewers and TeX itself have commands that link, load files, style the page or define others.
_ACTIVE = re.compile(
    r"""\^\^ | \\(?:href|url|html[A-Za-z]*|class|cssId|style|data|require|unicode|mmlToken
    |include[a-z]*|[A-Za-z]{0,20}[Ii]nput[A-Za-z]*|import|usepackage
    |open(?:in|out)|read(?:line)?|write|immediate|special|directlua|lua[a-z]+|pdf[a-z]+
    |[egx]?def|(?:future)?let|global|(?:re)?new(?!line)[a-z]+|providecommand|csname|catcode|scantokens
    |expandafter|makeatletter|loop|bbox|hyper[a-z]+|csuse|UseName)(?![A-Za-z]) | \\@""",
    re.VERBOSE,
)
# To TeX, \begin{input} is \input.
_OTHER_ENVIRONMENT = re.compile(
    r"""\\(?:begin|end)(?![A-Za-z])(?!\ ?\{\ ?(?:[pbBvV]?(?:small)?matrix|[dr]?cases|(?:sub)?array
    |align(?:ed)?(?:at)?|gather(?:ed)?|split|multline|eqnarray|equation|CD)\*?\ ?\})""",
    re.VERBOSE,
)
# Spaces mean nothing in a formula, and with one these are no tag, link, entity or footnote.
_NEEDS_SPACE = re.compile(r"<(?=\S)|&(?=#?\w+;)|\](?=[(:\[])|\[(?=[\[^])")
_ESCAPED_OR_SPECIAL = re.compile(r"\\[^$]?|[$%`]")


def display_maths(latex: str) -> str | None:
    """On one line, between `$$`. None if it would do more than show a formula."""
    latex = printable(latex).strip()
    if not latex or _ACTIVE.search(latex) or _OTHER_ENVIRONMENT.search(latex):
        return None
    # A viewer may end the formula at any dollar sign, escaped or not.
    words = {"$": r"\text{\textdollar}", "%": r"\%", "`": "'", "\\": ""}
    latex = _ESCAPED_OR_SPECIAL.sub(lambda match: words.get(match[0], match[0]), latex)
    return "$$ " + _NEEDS_SPACE.sub(r"\g<0> ", latex) + " $$"
