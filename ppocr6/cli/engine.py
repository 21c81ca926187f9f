"""The options that say which engine to make, for the commands that read pages."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ppocr6.options import BACKENDS, VLM, Limits
from ppocr6.runtime import heap

Command = Callable[..., None]
_COUNT = click.IntRange(min=1)

_ENGINE = (
    click.option(
        "--model",
        default="auto",
        metavar="NAME",
        help="auto, tiny, small, medium, builtin, a folder.",
    ),
    click.option("--lang", metavar="CODE", help="For a script that needs its own recogniser."),
    click.option("--threads", type=_COUNT, metavar="N", help="Default: every core."),
    click.option("--device", default="cpu", metavar="cpu|cuda[:N]", help="Where networks run."),
    click.option(
        "--backend", type=click.Choice(BACKENDS), default=BACKENDS[0], help="What runs them."
    ),
    click.option(
        "--vlm",
        metavar="URL",
        help="Send hard regions to this server, such as http://127.0.0.1:8000/v1.",
    ),
    click.option("--vlm-model", metavar="ID", help="Default: the one that the server lists."),
    click.option("--vlm-profile", metavar="NAME", help="Default: from the model's id."),
    click.option(
        "--vlm-budget",
        type=_COUNT,
        metavar="N",
        help=f"Most regions sent from a page. Default: {VLM.budget}.",
    ),
    click.option(
        "--vlm-timeout",
        type=float,
        metavar="SECONDS",
        help=f"For one answer. Default: {VLM.timeout:g}.",
    ),
)
_LIMITS = {
    "pixels": "Most pixels on a page.",
    "bytes": "Most bytes in a file.",
    "pages": "Most pages read from a file.",
}


def engine_options(limits: Limits) -> Callable[[Command], Command]:
    """Gives a command the parameter `engine`: keywords for `OCR`. `limits` are the defaults."""
    limit_options = [
        click.option(
            f"--max-{name}",
            type=_COUNT,
            default=getattr(limits, f"max_{name}"),
            metavar="N",
            help=help,
        )
        for name, help in _LIMITS.items()
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_engine(**given: Any) -> None:
            as_given = ("model", "lang", "threads", "device", "backend")
            engine = {key: given.pop(key) for key in as_given}
            engine["vlm"] = _take_vlm(given)
            engine["limits"] = Limits(**{f"max_{n}": given.pop(f"max_{n}") for n in _LIMITS})
            if engine["threads"] == 1:
                heap.share_between_threads()
            command(engine=engine, **given)

        for option in reversed([*_ENGINE, *limit_options]):
            option(with_engine)
        return with_engine

    return decorate


def _take_vlm(given: dict[str, Any]) -> VLM | None:
    settings = {
        name: value
        for name in ("model", "profile", "budget", "timeout")
        if (value := given.pop(f"vlm_{name}")) is not None
    }
    if (url := given.pop("vlm")) is not None:
        return VLM(url, **settings)
    if settings:
        raise click.UsageError(f"--vlm-{next(iter(settings))} needs --vlm URL")
    return None
