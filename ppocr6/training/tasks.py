"""From a recipe to what the loop needs: an objective, a stream of batches and a validation."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from ppocr6.errors import OptionError
from ppocr6.nets.classifier import ClassificationNet
from ppocr6.nets.detector import DetectionNet, TrainingHeads
from ppocr6.nets.files import TRAINING_ONLY, assemble, build, under
from ppocr6.nets.layers import fold
from ppocr6.nets.loading import read_weights
from ppocr6.nets.nrtr import NRTR
from ppocr6.nets.recognizer import RecognitionNet
from ppocr6.nets.tiers import ClassifierSpec, DetectorSpec, RecognizerSpec, Spec
from ppocr6.training import dictionaries, examples, validation
from ppocr6.training.data import PageStream, ScriptStream, Stream, TextStream
from ppocr6.training.objectives import (
    ClassificationObjective,
    DetectionObjective,
    Objective,
    RecognitionObjective,
    Teacher,
)
from ppocr6.training.recipe import (
    OFFICIAL,
    ClassificationRecipe,
    DetectionRecipe,
    Recipe,
    RecognitionRecipe,
)

Start = tuple[Spec, dict[str, Tensor]]


class TrainingTask(NamedTuple):
    objective: Objective
    stream: Stream
    validate: Callable[[Any], dict[str, float]] | None  # of a network; the first metric ranks it


def prepare(recipe: Recipe, resumed: Start | None, rank: int, processes: int) -> TrainingTask:
    """Start from `resumed`, else from the recipe's `init`, else from random weights."""
    start = resumed or (find(recipe.init, recipe.tier, recipe.task) if recipe.init else None)
    if start and start[0].tier != recipe.tier:
        raise OptionError(
            f"the recipe's tier is {recipe.tier}, but the weights are {start[0].tier}"
        )
    if recipe.freeze_norm and not start:
        raise OptionError("freeze_norm keeps the statistics of init, so it needs one")
    if isinstance(recipe, DetectionRecipe):
        prepared = detection(recipe, start, rank, processes)
    elif isinstance(recipe, ClassificationRecipe):
        prepared = classification(recipe, start, rank, processes)
    else:
        assert isinstance(recipe, RecognitionRecipe)
        prepared = recognition(recipe, start, rank, processes)
    if start and (heads := prepared.objective.heads):
        # Heads that the file lacks, or that belong to another dictionary, start afresh.
        fresh, stored = heads.state_dict(), under(TRAINING_ONLY, start[1])
        fitting = {k: t for k, t in stored.items() if k in fresh and t.shape == fresh[k].shape}
        heads.load_state_dict(fresh | fitting)
    return prepared


def find(model: str, tier: str, task: str) -> Start:
    if model != OFFICIAL:
        return read_weights(Path(model), task)
    from ppocr6.weights import locate

    return read_weights(locate(f"PP-OCRv6_{tier}_{task}_safetensors"), task)


def chosen(recipe: Recipe, *keys: str) -> dict[str, Any]:
    return {key: getattr(recipe, key) for key in keys if getattr(recipe, key) is not None}


def detection(
    recipe: DetectionRecipe, start: Start | None, rank: int, processes: int
) -> TrainingTask:
    pages = examples.load_pages(recipe.labels)
    held_out = examples.load_pages(recipe.validation)
    spec = start[0] if start else DetectorSpec(recipe.tier, recipe.branches)
    spec = dataclasses.replace(spec, **chosen(recipe, "thresh", "box_thresh", "unclip_ratio"))
    network = assemble(spec, start[1]) if start else build(spec)
    assert isinstance(network, DetectionNet)
    heads = TrainingHeads(network.spec, recipe.deep_supervision) if recipe.threshold_head else None
    return TrainingTask(
        DetectionObjective(network, heads),
        PageStream(recipe, network.spec, pages, rank, processes),
        functools.partial(validation.score_detector, pages=held_out) if held_out else None,
    )


def recognition(
    recipe: RecognitionRecipe, start: Start | None, rank: int, processes: int
) -> TrainingTask:
    lines = examples.load_lines(recipe.labels)
    held_out = examples.load_lines(recipe.validation)
    old = start[0] if start else RecognizerSpec(recipe.tier, "", recipe.branches)
    assert isinstance(old, RecognizerSpec)
    dictionary = dictionaries.choose(recipe, old.dictionary, lines)
    geometry = chosen(recipe, "height", "stretch", "step")
    spec = dataclasses.replace(old, dictionary=dictionary, **geometry)
    network = assemble(spec, dictionaries.transfer(start[1], old, spec)) if start else build(spec)
    assert isinstance(network, RecognitionNet)
    heads = NRTR(spec) if recipe.nrtr else None
    teacher = find_teacher(recipe.teacher, spec) if recipe.teacher else None
    return TrainingTask(
        RecognitionObjective(network, heads, teacher, recipe.batch_size),
        TextStream(recipe, spec, lines, rank, processes),
        functools.partial(validation.score_recognizer, lines=held_out) if held_out else None,
    )


def classification(
    recipe: ClassificationRecipe, start: Start | None, rank: int, processes: int
) -> TrainingTask:
    lines = examples.load_lines(recipe.labels)
    held_out = examples.load_lines(recipe.validation)
    spec = start[0] if start else ClassifierSpec(recipe.tier, recipe.branches)
    spec = dataclasses.replace(spec, **chosen(recipe, "height", "stretch"))
    network = assemble(spec, start[1]) if start else build(spec)
    assert isinstance(network, ClassificationNet)
    return TrainingTask(
        ClassificationObjective(network, recipe.batch_size),
        ScriptStream(recipe, network.spec, lines, rank, processes),
        functools.partial(validation.score_classifier, lines=held_out) if held_out else None,
    )


def find_teacher(model: str, student: RecognizerSpec) -> Teacher:
    network = fold(assemble(*find(model, "medium", "rec")))
    assert isinstance(network, RecognitionNet)
    spec = network.spec
    if (spec.height, spec.step) != (student.height, student.step):
        raise OptionError(f"this teacher needs a student of height {spec.height}, step {spec.step}")
    if lacking := sorted(set(student.dictionary) - set(spec.dictionary)):
        raise OptionError(f"the teacher's dictionary lacks {''.join(lacking[:40])!r}")
    return Teacher(network, student.alphabet)
