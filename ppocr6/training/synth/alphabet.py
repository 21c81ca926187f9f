"""The dictionary of the built-in recogniser."""

import string

_LETTERS = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿāăąćčďđēėęěğģīįķĺļľłńņňőœŕřśşšťūůűųźżžșț"
_SIGNS = "¡¿«»‘’“”„–—•·§¶†°±×÷©®™€£¥¢½¼¾"

LATIN = (
    string.digits
    + string.ascii_letters
    + string.punctuation
    + _LETTERS
    + _LETTERS.upper().replace("Đ", "")  # the same shape as Ð
    + "ßıİ"
    + _SIGNS
)
"""ASCII, the letters of European languages, and common signs. The space is implied."""
