"""From a page as its file gives it to a page that has been read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ppocr6.common.geometry import covers, moved, moved_block
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.scripts import script_of
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.document import Block, Line, Page
from ppocr6.layout import arrange
from ppocr6.options import ReadOptions
from ppocr6.pipeline.picture import ReadPicture, holds_text, read_picture
from ppocr6.pipeline.stages import Stages
from ppocr6.recognition import assess
from ppocr6.sources.page_input import PageInput


def read_page(source: PageInput, stages: Stages, options: ReadOptions, tasks: TaskGroup) -> Page:
    tasks.check()  # a page with a text layer never reaches the workers

    # Detection and recognition. The part with the most lines decides the page's rotation.
    pictures = [
        read_picture(each, stages, options, tasks)
        for each in source.pictures
        if not source.lines or holds_text(each, stages, tasks)
    ]
    main = max(pictures, key=lambda picture: len(picture.lines), default=None)
    is_mostly_pixels = main and len(main.lines) > len(source.lines)
    rotation = main.rotation if main and is_mostly_pixels else source.page.rotation

    # Layout. A photograph is laid out flat, and only then put back into its own pixels.
    if main and main.to_page and main.is_warped and len(pictures) == 1 and not source.lines:
        recognized, warnings = assess(main.lines, options.min_confidence)
        flat = arrange(_kept(recognized), main.pixels)
        blocks = tuple(moved_block(block, main.to_page) for block in flat)
        recognized = _on_page(replace(main, lines=recognized))
    else:
        recognized = [item for picture in pictures for item in _on_page(picture)]
        recognized, warnings = assess(recognized, options.min_confidence, source.lines)
        lines = [line for line in _kept(recognized) if not _is_shadow(line, source.lines)]
        blocks = arrange([*source.lines, *lines], source.pixels, source.structure)
    routed_to = (item.model for item in recognized if item.model and item.status != "dropped")
    page = replace(
        source.page,
        blocks=blocks,
        rotation=rotation,
        models=tuple(dict.fromkeys([*stages.models.names, *routed_to])),
        scripts=_scripts(blocks, recognized),
        warnings=source.page.warnings + (stages.models.warnings if source.pictures else ()),
    )
    if options.allowed:  # all other characters are meant to go unread
        return page
    page = replace(page, warnings=page.warnings + warnings)

    # The VLM.
    return stages.refiner.refine(page, source.pixels, tasks, recognized) if stages.refiner else page


def _on_page(picture: ReadPicture) -> list[RecognizedLine]:
    if not (move := picture.to_page):
        return picture.lines
    return [
        replace(
            item,
            line=moved(item.line, move),
            bare_line=item.bare_line and moved(item.bare_line, move),
        )
        for item in picture.lines
    ]


def _scripts(blocks: Sequence[Block], recognized: Sequence[RecognizedLine]) -> tuple[str, ...]:
    """By how many lines each has."""
    texts = (line.text for block in blocks for line in block.lines)
    counts = Counter(script_of(text) for text in texts if any(map(str.isalpha, text)))
    counts.update(item.unreadable_script for item in recognized if item.unreadable_script)
    return tuple(script for script, _ in counts.most_common())


def _kept(recognized: Sequence[RecognizedLine]) -> list[Line]:
    return [item.line for item in recognized if item.status != "dropped"]


def _is_shadow(line: Line, text_layer: Sequence[Line]) -> bool:
    """Slides draw a text's shadow as a picture behind it."""
    return any(line.text in known.text and covers(known, line) for known in text_layer)
