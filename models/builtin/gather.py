"""Fill `data/` with the fonts and word counts that the built-in model's recipes name.

Needs Debian 12 with the packages of `fonts.yml`, and `pip install wordfreq==3.1.1 babel`.
`--packages` prints the names of those packages instead.
"""

import argparse
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import yaml

from ppocr6.common.look_alikes import shared_by
from ppocr6.common.scripts import SCRIPTS, needs_shaping, script_of_letter

HERE = Path(__file__).parent
LANGUAGES = {
    "english": "en",
    "french": "fr",
    "western": "de es it pt nl",
    "other": "ca cs da fi hu id is lt lv nb pl ro sk sl sv tr",
    "vietnamese": "vi",
    "russian": "ru",
    "cyrillic": "uk bg mk be kk sr",
    "greek": "el",
    "han": "zh ja",
    "hangul": "ko",
    "arabic": "ar fa ur",
    "hebrew": "he",
    "devanagari": "hi",
    "thai": "th",
    "tamil": "ta",
    "telugu": "te",
    "georgian": "ka",
    "armenian": "hy",
}
WORDS = 50_000  # of each language
# wordfreq folds case, which loses these letters.
UNFOLDED = {"el": (r"σ$", "ς"), "de": (r"(?<=ei|au|ie)ss(?!a|c|t.)|(?<=gro)ss|(?<=stra)ss", "ß")}

DICTIONARY = (HERE / "dictionary.txt").read_text(encoding="utf-8").split()
SPELT = {*DICTIONARY, *shared_by(DICTIONARY)}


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
    for group, languages in LANGUAGES.items():
        folder = HERE / "data" / "words" / group
        folder.mkdir(parents=True, exist_ok=True)
        script = "cyrillic" if group == "russian" else group if group in SCRIPTS else "latin"
        for language in languages.split():
            counts = count_words(language).items()
            rows = [f"{word}\t{count:.0f}\n" for word, count in counts if is_word(word, script)]
            (folder / f"{language}.tsv").write_text("".join(rows), encoding="utf-8")


def count_words(language: str) -> dict[str, float]:
    """From wordfreq or, where that lacks the language, from the names and units of the CLDR."""
    import wordfreq
    from babel import localedata

    if language not in wordfreq.available_languages():
        words = re.split(r"[\s!-@\[-`{-~]+", repr(localedata.load(language)).lower())
        return {word: count**0.5 for word, count in Counter(words).most_common() if word}
    shares = list(wordfreq.get_frequency_dict(language).items())[:WORDS]
    pattern, letter = UNFOLDED.get(language, ("$^", ""))
    return {re.sub(pattern, letter, word): share * 1e9 for word, share in shares}


def is_word(word: str, script: str) -> bool:
    """Not a number, an emoji or a foreign word, nor a stray letter left by an apostrophe."""
    scripts = set(map(script_of_letter, word.replace("'", "")))
    if script in ("latin", "vietnamese"):
        is_long = len(word) > 1 or word in "aàeéioyở"
        return is_long and SPELT.issuperset(word) and scripts <= {"latin", script}
    if script in ("cyrillic", "greek"):
        return SPELT.issuperset(word) and scripts == {script}
    return script_of_letter(word[0]) == script and all(
        script_of_letter(each) == script or needs_shaping(each) for each in word
    )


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
