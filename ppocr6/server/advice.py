"""The library's advice names flags and keywords. This rewords it for a client of the server."""

import re

_OPERATOR = "whoever runs this server"
_REWORDINGS = {
    r"raise max_pixels$": "send a smaller picture",
    r"raise max_bytes$": "send a smaller file",
    r"raise max_drawing_\w+$": "send the page as a picture",
    r"choose fewer pages or raise max_pages$": "set pages to fewer at a time",
    r"--pages picks others$": 'set pages to "all" to read the others',
    r"--break-signature \(break_signature=True\)$": "break_signature=true",
    r"give its password to write\(\) too$": "give its password",
    r"name its language with --lang .*": f"ask {_OPERATOR} to set its language",
    r"this needs \S+, which the heic extra .*": "this server cannot open HEIC; send a JPEG or PNG",
    r" \(--vlm-timeout\)$": "",
    r"(give --vlm-\w+|check the API key in PPOCR6_\w+)$": f"tell {_OPERATOR}",
}


def for_clients(message: str) -> str:
    for pattern, advice in _REWORDINGS.items():
        message = re.sub(pattern, advice, message)
    return message
