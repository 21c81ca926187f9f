"""Fill `data/` with the fonts and word counts that the built-in model's recipes name.

Needs Debian 12 with the packages of `fonts.yml`, and `pip install wordfreq==3.1.1`.
`--packages` prints the names of those packages instead.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

import yaml

from ppocr6.training.synth import LATIN

HERE = Path(__file__).parent
LANGUAGES = {
    "english": "en",
    "french": "fr",
    "western": "de es it pt nl",
    "other": "ca cs da fi hu id is lt lv nb pl ro sk sl sv tr",
}
WORDS = 50_000  # of each language


def gather_fonts(groups: dict[str, dict[str, list[str]]]) -> None:
    for group, packages in groups.items():
        folder = HERE / "data" / "fonts" / group
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for package, patterns in packages.items():
            listing = subprocess.check_output(["dpkg", "--listfiles", package], text=True)
            installed = [Path(row) for row in listing.splitlines()]
            for pattern in patterns:
                files = {path.name: path for path in installed if path.match(pattern)}
                if not files:
                    raise SystemExit(f"{package} has no {pattern}")
                for name, path in files.items():
                    (folder / name).symlink_to(path)


def gather_words() -> None:
    import wordfreq

    for group, languages in LANGUAGES.items():
        folder = HERE / "data" / "words" / group
        folder.mkdir(parents=True, exist_ok=True)
        for language in languages.split():
            shares = list(wordfreq.get_frequency_dict(language).items())[:WORDS]
            rows = [f"{word}\t{share * 1e9:.0f}\n" for word, share in shares if is_word(word)]
            (folder / f"{language}.tsv").write_text("".join(rows), encoding="utf-8")


def is_word(word: str) -> bool:
    """Not a number or an emoji, nor a stray letter left by an apostrophe."""
    spelled = all(letter in LATIN and (letter.isalpha() or letter == "'") for letter in word)
    return spelled and (len(word) > 1 or word in "aàeéioy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", action="store_true")
    groups = yaml.safe_load((HERE / "fonts.yml").read_text(encoding="utf-8"))
    if parser.parse_args().packages:
        print(*sorted({package for packages in groups.values() for package in packages}))
    else:
        gather_fonts(groups)
        gather_words()


if __name__ == "__main__":
    main()
