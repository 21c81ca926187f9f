"""Read a folder of awkward inputs and report which come out right.

Its cases.json lists objects with a `file`, a `kind` and an `expect`. That holds either the right
`text`, or under `error` some phrases, split by |, one of which the refusal must contain.
Text passes with at most 2% of its characters wrong, once white space is collapsed and dot leaders
are dropped. Tables must be exact, and so must the number of pages.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import click
from rapidfuzz.distance import Levenshtein

from ppocr6 import OCR, InputError


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default="auto", show_default=True)
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
@click.option("--only", default="", metavar="TEXT", help="Cases with this in their name or kind.")
def main(folder: Path, model: str, threads: int | None, only: str) -> None:
    listed = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    cases = [case for case in listed if only in case["file"] or only in case["kind"]]
    passed = 0
    with OCR(model=model, threads=threads, fallback=False) as ocr:
        for case in cases:
            if fault := find_fault(ocr, folder / case["file"], case):
                click.echo(f"FAIL {case['file']} ({case['kind']}): {fault}")
            else:
                passed += 1
    click.echo(f"{passed} of {len(cases)} cases pass")
    sys.exit(passed < len(cases))


def find_fault(ocr: OCR, path: Path, case: dict[str, Any]) -> str | None:
    expect = case["expect"]
    try:
        document = ocr.read(path)
    except InputError as error:
        cause = str(error).replace(str(path), "").casefold()
        phrases = expect["error"].casefold().split("|") if "error" in expect else []
        return None if any(phrase in cause for phrase in phrases) else f"refused: {error}"
    if "error" in expect:
        return "read, though it should be refused"
    if len(document.pages) != (count := expect["text"].count("\f") + 1):
        return f"{len(document.pages)} pages instead of {count}"
    right, found = plain(expect["text"]), plain(document.text)
    wrong = Levenshtein.distance(right, found)
    if wrong <= (0 if "table" in case["kind"] else 0.02 * len(right)):
        return None
    warnings = "".join(f"\n  warned {text}" for page in document.pages for text in page.warnings)
    detail = f"\n  wanted {right[:200]}\n  got    {found[:200]}{warnings}"
    return f"{wrong} of {len(right)} characters wrong{detail}"


def plain(text: str) -> str:
    return " ".join(re.sub(r"\.{3,}", " ", text).split())


if __name__ == "__main__":
    main()
