"""Letters of different alphabets that have one shape.

No network can tell a Cyrillic О from a Latin O. A dictionary that has an alphabet but leaves such
letters out gives them their twins' classes, and the word round them then settles which they are.
"""

from collections.abc import Collection

CYRILLIC = dict(
    zip("АВЕКМНОРСТХаеорсухІіЇїЈјЅѕЁёҮһ", "ABEKMHOPCTXaeopcyxIiÏïJjSsËëYh", strict=True)
)
GREEK = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοόΪΫΓΠΦκ", "ABEZHIKMNOPTYXoóÏŸГПФк", strict=True))
VIETNAMESE = {"\N{LATIN CAPITAL LETTER D WITH STROKE}": "\N{LATIN CAPITAL LETTER ETH}"}

_BY_OWN_LETTER = {"ж": CYRILLIC, "ς": GREEK, "ơ": VIETNAMESE}


def shared_by(dictionary: Collection[str]) -> dict[str, str]:
    """The letters that a dictionary spells with others, and those others."""
    return {
        letter: twin
        for own, twins in _BY_OWN_LETTER.items()
        if own in dictionary
        for letter, twin in twins.items()
        if letter not in dictionary and twin in dictionary
    }
