"""Recipes: every setting of a training run, read from a flat YAML file."""

import dataclasses
import difflib
import math
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import yaml

from ppocr6.errors import OptionError, one_line

FORMAT_VERSION = 1
OFFICIAL = "official"
LATIN = "latin"
NAMES = {"init": OFFICIAL, "teacher": OFFICIAL, "dictionary": LATIN}  # values that are no paths
PATHS = {"init", "teacher", "dictionary", "labels", "validation", "fonts", "texts"}

POSITIVE = {"steps", "batch_size", "learning_rate", "save_every", "height", "stretch", "size"}
POSITIVE |= {"squeeze", "unclip_ratio"}
FRACTIONS = {"synthetic", "decay", "ema", "shrink_ratio", "thresh", "box_thresh", "no_text"}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of every task. docs/training.md explains each. None means "as in `init`"."""

    task: ClassVar[str]
    tier: Literal["tiny", "small", "medium"]
    init: str | None = None
    branches: bool = True
    freeze_norm: bool = False

    labels: tuple[str, ...] = ()
    validation: tuple[str, ...] = ()
    augment: bool = True
    synthetic: float = 0.0
    fonts: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()

    steps: int
    batch_size: int = 16
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = 1e-3
    weight_decay: float = 0.01
    warmup: int = 100
    decay: float = 1.0
    ema: float = 0.999
    save_every: int = 500
    seed: int = 0

    def __post_init__(self) -> None:
        for key, setting in vars(self).items():
            for value in setting if isinstance(setting, tuple) else [setting]:
                if not isinstance(value, int | float):
                    continue
                if not 0 <= value < math.inf or (key in POSITIVE and value == 0):
                    least = "above 0" if key in POSITIVE else "0 or more"
                    raise OptionError(f"{key} must be {least}, not {value}")
                if key in FRACTIONS and value > 1:
                    raise OptionError(f"{key} must be between 0 and 1, not {value}")
        if self.labels and self.synthetic == 1:
            raise OptionError("synthetic is 1, so the labels would not be used; lower it")
        if not self.labels and self.synthetic < 1:
            raise OptionError("there is no data: give labels=FILE, or synthetic=1")


@dataclass(frozen=True, kw_only=True)
class DetectionRecipe(Recipe):
    task = "det"
    size: int = 640
    threshold_head: bool = True
    deep_supervision: bool = True
    shrink_ratio: float | None = None  # None: shrink by what `unclip_ratio` gives back
    min_text_size: float = 8
    thresh: float | None = None
    box_thresh: float | None = None
    unclip_ratio: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size % 32:
            raise OptionError(f"size must be a multiple of 32, not {self.size}")
        if self.deep_supervision and not self.threshold_head:
            raise OptionError("deep_supervision needs threshold_head; turn both off or on")


@dataclass(frozen=True, kw_only=True)
class LineRecipe(Recipe):
    height: int | None = None
    stretch: float | None = None
    squeeze: tuple[float, ...] = (0.75, 1.1)
    no_text: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.squeeze) != 2 or self.squeeze[0] > self.squeeze[1]:
            raise OptionError(f"squeeze must be [least, most], not {list(self.squeeze)}")


@dataclass(frozen=True, kw_only=True)
class RecognitionRecipe(LineRecipe):
    task = "rec"
    dictionary: str | None = None
    extend_dictionary: bool = False
    step: Literal[4, 8] | None = None
    nrtr: bool = False
    teacher: str | None = None


@dataclass(frozen=True, kw_only=True)
class ClassificationRecipe(LineRecipe):
    task = "cls"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tier != "tiny":
            raise OptionError(f"the classifier's only tier is tiny, not {self.tier}")
        if self.init == OFFICIAL:
            raise OptionError("there is no official line classifier to start from")


TASKS = {kind.task: kind for kind in (DetectionRecipe, RecognitionRecipe, ClassificationRecipe)}


def read_recipe(path: Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read `path`, then apply `overrides` of the form KEY=VALUE.

    Paths in the file start from its folder, and those in overrides from the working directory.
    """
    try:
        source = path.read_bytes()
        written = yaml.safe_load(source)
    except (OSError, yaml.YAMLError) as error:
        raise OptionError(f"{path} cannot be read: {one_line(error)}") from error
    if not isinstance(written, dict):
        raise OptionError(f"{path} is no recipe: it must hold lines of `key: value`")
    keys = [key.value for key, _ in typing.cast(yaml.Node, yaml.compose(source)).value]
    if twice := [key for key in written if keys.count(key) > 1]:  # YAML would keep the last
        raise OptionError(f"{path} sets {twice[0]} twice")
    settings = anchored(written, path.parent) | anchored(dict(map(split, overrides)), Path())
    if settings.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise OptionError(f"{path} is of another format version; upgrade ppocr6 to read it")
    kind = TASKS[convert("task", settings.pop("task", None), Literal["det", "rec", "cls"])]

    hints = typing.get_type_hints(kind)
    for key in settings.keys() - hints.keys():
        close = difflib.get_close_matches(str(key), hints, 1)
        advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(hints)}"
        raise OptionError(f"{key} is no setting of this task; {advice}")
    for field in dataclasses.fields(kind):
        if field.default is dataclasses.MISSING and field.name not in settings:
            raise OptionError(f"{path} must set {field.name}")
    return kind(**{key: convert(key, value, hints[key]) for key, value in settings.items()})


def split(override: str) -> tuple[str, Any]:
    key, equals, value = override.partition("=")
    if not equals:
        raise OptionError(f"write a setting as KEY=VALUE, not {override}")
    if key in PATHS and value not in ("", "null") and not value.startswith("["):
        return key, value  # a file's name is not YAML
    try:
        return key, yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise OptionError(f"the value of {key} is not valid YAML: {value}") from error


def anchored(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """`settings` with their paths made absolute."""

    def anchor(key: str, value: Any) -> Any:
        if key not in PATHS or value is None or value == NAMES.get(key):
            return value
        if isinstance(value, list):
            return [anchor(key, item) for item in value]
        return str((folder / Path(str(value)).expanduser()).resolve())

    return {key: anchor(key, value) for key, value in settings.items()}


def convert(key: str, value: Any, hint: Any) -> Any:
    """`value` as the type `hint`. A list of one may be written without brackets."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if type(None) in arguments:
        return None if value is None else convert(key, value, arguments[0])
    if origin is tuple:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return tuple(convert(key, item, arguments[0]) for item in items)
    if origin is Literal:
        if value in arguments:
            return value
        raise OptionError(f"{key} must be one of {', '.join(map(str, arguments))}, not {value}")
    if type(value) is hint:
        return value
    if hint is float:
        try:
            return float(str(value))  # YAML takes 1e-3 for a string
        except ValueError:
            pass
    wanted = {int: "a whole number", float: "a number", bool: "true or false", str: "one path"}
    raise OptionError(f"{key} must be {wanted[hint]}, not {value}")
