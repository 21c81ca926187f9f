"""A network on disk, and the settings in its `inference.yml`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from ppocr6.common.look_alikes import shared_by
from ppocr6.errors import ModelError, one_line

NETWORK_FILE = "inference.onnx"
CONFIG_FILE = "inference.yml"
FORMAT_VERSION = 1  # of the `ppocr6` section in the files that we export


@dataclass(frozen=True, slots=True)
class DetectorConfig:
    mean: tuple[float, float, float]  # of pixels in 0..1, for blue, green, red in that order
    std: tuple[float, float, float]
    threshold: float  # a pixel above it is text
    box_threshold: float  # a box whose mean is below it is dropped
    unclip_ratio: float


@dataclass(frozen=True, slots=True)
class RecognizerConfig:
    characters: tuple[str, ...]  # classes 1 to n; the blank is 0 and the space n + 1
    height: int = 48
    stretch: float | None = None  # the factor on a line's width that it was trained for
    right_to_left: bool = False  # it emits characters as they stand, the last one read first

    @property
    def letters(self) -> frozenset[str]:
        """All that it can spell, with the look-alikes that share a class."""
        own = frozenset(self.characters)
        return own.union(shared_by(own))

    @property
    def class_count(self) -> int:
        return len(self.characters) + 2


@dataclass(frozen=True, slots=True)
class ClassifierConfig:
    scripts: tuple[str, ...]  # class 0 is no text; then come these upright, and upside down
    height: int
    stretch: float


Config: TypeAlias = DetectorConfig | RecognizerConfig | ClassifierConfig


@dataclass(frozen=True, slots=True)
class Model:
    name: str  # "PP-OCRv6_tiny_rec"
    label: str  # for `Word.reader`: "tiny", "builtin", "cyrillic", a folder's name
    onnx: Path
    is_official: bool = False  # a user's folder may have the same name

    def config(self) -> Config:
        return read_config(self.onnx.with_name(CONFIG_FILE))

    def detector_config(self) -> DetectorConfig:
        if not isinstance(config := self.config(), DetectorConfig):
            raise ModelError(f"{self.onnx.parent} holds a recogniser where a detector should be")
        return config

    def recognizer_config(self) -> RecognizerConfig:
        if not isinstance(config := self.config(), RecognizerConfig):
            raise ModelError(f"{self.onnx.parent} holds a detector where a recogniser should be")
        return config

    def classifier_config(self) -> ClassifierConfig:
        if not isinstance(config := self.config(), ClassifierConfig):
            raise ModelError(f"{self.onnx.parent} holds no line classifier")
        return config


def official(repository: str, folder: Path) -> Model:
    label = repository.removeprefix("PP-OCRv6_").partition("_")[0]
    return Model(repository.removesuffix("_onnx"), label, folder / NETWORK_FILE, is_official=True)


def read_config(path: Path) -> Config:
    """Read an `inference.yml`, official or ours."""
    try:
        settings = _parse(path.read_text("utf-8-sig"))
        version = int(settings.get("ppocr6", {}).get("format_version", FORMAT_VERSION))
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{path} has format version {version}, and this ppocr6 reads up to "
                f"{FORMAT_VERSION}: upgrade ppocr6"
            )
        if "character_dict" in settings["PostProcess"]:
            return _recognizer_config(settings)
        if "box_thresh" in settings["PostProcess"]:
            return _detector_config(settings)
        if "scripts" in settings["PostProcess"]:
            return _classifier_config(settings)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise ModelError(f"{path} lacks the setting {error}") from error
    except (yaml.YAMLError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is damaged: {one_line(error)}") from error
    raise ModelError(f"{path} describes neither a text detector nor a text recogniser")


def _detector_config(settings: dict[str, Any]) -> DetectorConfig:
    decoding, scaling = settings["PostProcess"], _steps(settings)["NormalizeImage"]
    mean_b, mean_g, mean_r = map(float, scaling["mean"])
    std_b, std_g, std_r = map(float, scaling["std"])
    return DetectorConfig(
        mean=(mean_b, mean_g, mean_r),
        std=(std_b, std_g, std_r),
        threshold=float(decoding["thresh"]),
        box_threshold=float(decoding["box_thresh"]),
        unclip_ratio=float(decoding["unclip_ratio"]),
    )


def _recognizer_config(settings: dict[str, Any]) -> RecognizerConfig:
    characters = tuple(settings["PostProcess"]["character_dict"])
    _, height, _ = _steps(settings)["RecResizeImg"]["image_shape"]
    stretch = settings.get("ppocr6", {}).get("stretch", "null")
    return RecognizerConfig(
        characters=characters,
        height=int(height),
        stretch=None if stretch in ("null", "~", "") else float(stretch),
        right_to_left="\N{ARABIC LETTER ALEF}" in characters
        or "\N{HEBREW LETTER ALEF}" in characters,
    )


def _classifier_config(settings: dict[str, Any]) -> ClassifierConfig:
    _, height, _ = _steps(settings)["RecResizeImg"]["image_shape"]
    scripts, stretch = settings["PostProcess"]["scripts"], settings["ppocr6"]["stretch"]
    return ClassifierConfig(tuple(scripts), int(height), float(stretch))


def _steps(settings: dict[str, Any]) -> dict[str, Any]:
    steps = settings["PreProcess"]["transform_ops"]
    return {name: arguments for step in steps for name, arguments in step.items()}


# A list with one entry a line, followed by the end of the file or by the next key.
_DICTIONARY = re.compile(r"^ *character_dict:\n(( *- ).+\n(?:\2.+\n)*+)(?=\Z| *\w+:)", re.MULTILINE)


def _parse(text: str) -> dict[str, Any]:
    """Parse with every value left a string, so that the entries `1` and `~` stay characters.

    YAML takes a tenth of a second over 18,708 entries, so it sees only the few that are quoted.
    """
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    if not (match := _DICTIONARY.search(text)):
        return yaml.load(text, loader)
    entries = [line[len(match[2]) :] for line in match[1].split("\n")[:-1]]
    quoted = "".join(f"{match[2]}{entry}\n" for entry in entries if len(entry) > 1)
    settings = yaml.load(text[: match.start(1)] + quoted + text[match.end(1) :], loader)
    unquoted = iter(settings["PostProcess"]["character_dict"])
    settings["PostProcess"]["character_dict"] = [
        next(unquoted) if len(entry) > 1 else entry for entry in entries
    ]
    return settings
