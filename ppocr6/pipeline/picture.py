"""From a picture to its lines: find them, stand them upright and straight, and read them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import unturn
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.detection import Detection, Detector
from ppocr6.options import ReadOptions
from ppocr6.pipeline.second_look import SecondLook
from ppocr6.pipeline.stages import Stages
from ppocr6.sources.page_input import Picture


@dataclass(frozen=True, slots=True)
class ReadPicture:
    pixels: Pixels  # upright, and flattened if `is_warped`
    lines: list[RecognizedLine]  # in those pixels
    to_page: Callable[[Floats], Floats] | None  # None if they are the page's own
    rotation: int  # as `Page` gives it
    is_warped: bool


def holds_text(picture: Picture, stages: Stages, tasks: TaskGroup) -> bool:
    """A cheap test for what is left of a page beside its text layer, which is mostly no text."""
    quads = stages.detectors[0].glance(picture.pixels, tasks)
    return stages.first_tier.has_text(picture.pixels, quads, tasks)


def read_picture(
    picture: Picture, stages: Stages, options: ReadOptions, tasks: TaskGroup
) -> ReadPicture:
    def detect(detector: Detector, pixels: Pixels) -> Detection:
        stages.release_memory()  # detection takes more than any other stage
        found = detector.find(pixels, tasks)
        stages.release_memory()
        return found

    pixels, allowed = picture.pixels, options.allowed
    first, recognizer, is_paper = stages.for_picture(pixels)
    found = detect(first, pixels)

    if not allowed:
        recognizer = recognizer.for_page(pixels, found.quads, options.download, tasks)
    turns, is_hard = recognizer.page_orientation(pixels, found.quads, tasks)
    upright = np.rot90(pixels, turns)  # so a turned page reads exactly as an upright one
    if turns:
        found = detect(first, upright)
    if warp := found.warp():
        upright = warp.flatten(upright)
    detector = stages.detectors[-1] if is_hard else first
    if warp or detector is not first:
        found = detect(detector, upright)
    if is_paper and not is_hard and not allowed:
        recognizer = recognizer.for_print(stages.latin_tier, found.quads)

    look = SecondLook(upright, detector, recognizer, allowed, tasks)
    survey = tasks.start(look.survey, found.quads) if is_paper and stages.looks_twice else None
    lines = recognizer.read_boxes(upright, found.quads, turns, allowed, tasks)
    if survey:
        lines = look.improve(lines, survey.result())
    del survey  # and its copies of the picture
    stages.release_memory()

    def to_page(quads: Floats) -> Floats:
        corner = np.array((picture.left, picture.top), np.float32)
        quads = warp.to_picture(quads) if warp else quads
        return corner + unturn(quads, turns, *pixels.shape[1::-1])

    is_moved = turns or warp or picture.left or picture.top
    is_vertical_text = 2 * sum(item.in_column for item in lines) > len(lines)  # on an upright page
    rotation = 0 if is_vertical_text else -90 * turns % 360
    return ReadPicture(upright, lines, to_page if is_moved else None, rotation, bool(warp))
