"""From the `model` and `lang` that a user gives to the networks that will run."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ppocr6.common.scripts import LATIN, script_of
from ppocr6.document import FALLBACK_WARNING
from ppocr6.errors import ModelError, OptionError
from ppocr6.weights.hub import UnavailableError
from ppocr6.weights.languages import Language, find_language
from ppocr6.weights.model import CONFIG_FILE, NETWORK_FILE, DetectorConfig, Model, official
from ppocr6.weights.presets import PRESETS, Preset
from ppocr6.weights.scripts import OtherScripts
from ppocr6.weights.store import holds, locate, locate_in, named_root

BUILTIN = Path(__file__).with_name("builtin")
TASKS = ("det", "rec")  # the halves of an exported folder
MODEL_NAMES = ("auto", "tiny", "small", "medium", "builtin")

logger = logging.getLogger("ppocr6")


@dataclass(frozen=True, slots=True)
class ModelSet:
    """Each cheapest first; two make a cascade."""

    detectors: tuple[Model, ...]
    recognizers: tuple[Model, ...]
    warnings: tuple[str, ...] = ()  # for each page that they read, if they are a fallback
    other_scripts: OtherScripts | None = None  # None if lines are not routed by their script
    script: str = LATIN  # of the language that was named
    latin_recognizer: Model | None = None  # the cascade's first tier on a page of Latin print

    @property
    def looks_twice(self) -> bool:
        """Tiny alone is chosen for speed, and a second look would cost it a sixth."""
        return f"{self.recognizers[-1].name}_onnx" not in PRESETS["tiny"].recognizers

    @property
    def names(self) -> tuple[str, ...]:
        models = (*self.detectors, self.latin_recognizer, *self.recognizers)
        return tuple(model.name for model in models if model)


def choose(
    model: str | os.PathLike[str], lang: str | None = None, *, fallback: bool = True
) -> ModelSet:
    """Find the networks, and download those that are missing.

    With `fallback`, the default networks give way to what is at hand if they cannot be had.
    """
    language = None if lang is None else find_language(lang)
    if model == "builtin":
        choice, others = ModelSet((builtin("det"),), (builtin("rec"),)), OtherScripts()
    elif isinstance(model, str) and model in PRESETS:
        choice = _official(model, language, fallback and model == "auto")
        others = OtherScripts.under(named_root(), model == "auto" and not choice.warnings)
    else:
        choice = _from_folder(folder := _folder(model), language, fallback)
        is_inside = choice.recognizers[-1].onnx.is_relative_to(folder)  # or `auto` supplied it
        others = OtherScripts.under(folder if is_inside else named_root(), False)
    choice = _with_latin_recognizer(_narrow(choice, language), language)
    if language:
        return replace(choice, script=script_of(language.letters))
    # A recogniser of the user's own may have been trained on what the classifier has never seen.
    is_known = all(each.is_official or each == builtin("rec") for each in choice.recognizers)
    return replace(choice, other_scripts=others if is_known else None)


def builtin(task: str) -> Model:
    return Model(f"builtin_{task}", "builtin", _network_in(BUILTIN / task))


def with_language(preset: Preset, language: Language | None) -> Preset:
    if language and language.recognizer:
        return Preset(preset.detectors, (language.recognizer,))
    return preset


def _with_latin_recognizer(choice: ModelSet, language: Language | None) -> ModelSet:
    """On Latin print, the built-in one is faster than tiny and more accurate."""
    model = builtin("rec")
    can_spell = not language or model.recognizer_config().letters.issuperset(language.letters)
    is_cascade = len(choice.recognizers) > 1
    return replace(choice, latin_recognizer=model) if is_cascade and can_spell else choice


def _official(
    name: str,
    language: Language | None,
    fallback: bool,
    detector: Model | None = None,
    recognizer: Model | None = None,
) -> ModelSet:
    """The networks of a preset, but for a half that is given."""
    try:
        return _assemble(with_language(PRESETS[name], language), locate, detector, recognizer)
    except UnavailableError as error:
        for choice, label in _substitutes(language, detector, recognizer) if fallback else ():
            with suppress(OptionError):  # it cannot spell the language
                choice = _narrow(choice, language)
                logger.warning("%s; using %s. %s.", error.cause, label, error.advice)
                # Results go to strangers, so the cause, with its paths and hosts, is only logged.
                return replace(choice, warnings=(f"{FALLBACK_WARNING}; using {label}",))
        raise


def _substitutes(
    language: Language | None, detector: Model | None, recognizer: Model | None
) -> Iterator[tuple[ModelSet, str]]:
    """What needs no download, the best first, and how a warning names it."""
    root = named_root()
    if name := _best_held(root, language):
        preset = with_language(PRESETS[name], language)
        yield _assemble(preset, locate, detector, recognizer), f"the {name} model, which is at hand"
    if language and language.recognizer and not recognizer and (name := _best_held(root, None)):
        label = "the built-in recogniser, which is less accurate"
        yield _assemble(PRESETS[name], locate, detector, builtin("rec")), label
    detectors = (detector or builtin("det"),)
    label = "the built-in detector, which is less accurate"
    if recognizer:
        yield ModelSet(detectors, (recognizer,)), label
    elif language and language.recognizer and holds(language.recognizer, root):
        yield _assemble(Preset((), (language.recognizer,)), locate, *detectors), label
    else:
        label = "the built-in model, which is less accurate and has fewer scripts"
        yield ModelSet(detectors, (builtin("rec"),)), label


def _assemble(
    preset: Preset,
    find: Callable[[str], Path],
    detector: Model | None = None,
    recognizer: Model | None = None,
) -> ModelSet:
    def model(repository: str) -> Model:
        return official(repository, find(repository))

    return ModelSet(
        (detector,) if detector else tuple(map(model, preset.detectors)),
        (recognizer,) if recognizer else tuple(map(model, preset.recognizers)),
    )


def _best_held(root: Path | None, language: Language | None) -> str | None:
    for name, preset in PRESETS.items():
        if all(holds(each, root) for each in with_language(preset, language).repositories):
            return name
    return None


def _folder(model: str | os.PathLike[str]) -> Path:
    path = Path(model).expanduser()
    if path.is_file():
        raise OptionError(
            f"model must be the folder that holds {NETWORK_FILE}, not the file {path}"
        )
    if not os.fspath(model) or not path.is_dir():
        raise OptionError(
            f"model must be {', '.join(MODEL_NAMES)} or a folder, not {os.fspath(model)!r}"
        )
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps the name the user gave it


def _from_folder(folder: Path, language: Language | None, fallback: bool) -> ModelSet:
    with_default = partial(_official, "auto", language, fallback)
    if (folder / NETWORK_FILE).exists() or (folder / CONFIG_FILE).exists():
        network = _own(folder)
        if isinstance(network.config(), DetectorConfig):
            return with_default(detector=network)
        return with_default(recognizer=network)
    detector, recognizer = (
        _own(folder / task) if (folder / task).is_dir() else None for task in TASKS
    )
    if detector or recognizer:
        return with_default(detector, recognizer)
    if not any(folder.glob("*PP-OCRv*_onnx")):
        raise ModelError(
            f"{folder} holds no model: name a folder written by `ppocr6 download` or "
            f"`ppocr6 export`, or one with {NETWORK_FILE} and {CONFIG_FILE} in it"
        )
    name = _best_held(folder, language) or _best_held(folder, None) or "auto"
    return _assemble(with_language(PRESETS[name], language), partial(locate_in, folder))


def _own(folder: Path) -> Model:
    if folder.name in TASKS:
        label = folder.parent.name
        return Model(f"{label}_{folder.name}", label, _network_in(folder))
    return Model(folder.name, folder.name, _network_in(folder))


def _network_in(folder: Path) -> Path:
    for name in (NETWORK_FILE, CONFIG_FILE):
        if not (folder / name).is_file():
            raise ModelError(f"{folder} lacks {name}: a network needs its whole folder")
    return folder / NETWORK_FILE


def _narrow(choice: ModelSet, language: Language | None) -> ModelSet:
    """Keep the recognisers that can spell the language: the others would drop its letters."""
    if (
        language
        and language.is_builtin_only
        and all(each.is_official for each in choice.recognizers)
    ):
        return replace(choice, recognizers=(builtin("rec"),))
    if not language or language.recognizer == f"{choice.recognizers[-1].name}_onnx":
        return choice
    missing = {
        recognizer: set(language.letters).difference(recognizer.recognizer_config().letters)
        for recognizer in choice.recognizers
    }
    if recognizers := tuple(
        recognizer for recognizer in choice.recognizers if not missing[recognizer]
    ):
        return replace(choice, recognizers=recognizers)
    best = choice.recognizers[-1]
    raise OptionError(
        f"the model {best.label} cannot spell {language.name}, as it lacks "
        f"{' '.join(sorted(missing[best])[:8])}: use the model auto"
    )
