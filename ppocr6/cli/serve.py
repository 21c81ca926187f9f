"""`ppocr6 serve`."""

from typing import Any

import click

from ppocr6.cli.engine import engine_options
from ppocr6.cli.serving import serving_options
from ppocr6.extras import needs_extra
from ppocr6.server.settings import LIMITS, Settings


@click.command("serve", context_settings={"show_default": True})
@serving_options(Settings())
@engine_options(LIMITS)
def command(settings: Settings, engine: dict[str, Any]) -> None:
    """Read pictures and PDFs over HTTP.

    POST /v1/ocr takes a file, POST /ocr speaks PaddleOCR's serving protocol, and / is a page to
    try it on.
    """
    with needs_extra("serve"):
        from ppocr6.server.app import create_app
        from ppocr6.server.guards import serve
    from ppocr6.ocr import OCR

    serve(lambda: create_app(OCR(**engine), settings), settings)
