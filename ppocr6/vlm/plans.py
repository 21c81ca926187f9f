"""How a page's regions are put to the model: as crops, as forks of one page, or as the page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ppocr6.arrays import Pixels
from ppocr6.document import Page
from ppocr6.extents import Extent
from ppocr6.vlm.client import Choice, Offer
from ppocr6.vlm.crops import Crop, crop_page, line_height, upright_angle
from ppocr6.vlm.drafts import draft
from ppocr6.vlm.faults import Fault
from ppocr6.vlm.markup import blocks_in
from ppocr6.vlm.merging import Answer
from ppocr6.vlm.profiles import Profile
from ppocr6.vlm.questions import Branch, Forks, Question, question, token_limit
from ppocr6.vlm.region import Region

FEWEST_FORKS = 4  # a page takes about as long to encode as this many crops
LEGIBLE = 10  # pixels in a line's height


@dataclass(frozen=True)
class Errand:
    """One request, and the regions that it is for."""

    question: Question | Forks
    regions: Sequence[Region]
    profile: Profile

    def answer(self, index: int, choices: Sequence[Choice]) -> Answer:
        """For the region with this index. Raises `Fault`."""
        region = self.regions[index]
        if self.profile.page:
            return _from_page(region, choices[0], self.question.crop)
        grammar = self.profile.tasks[region.kind].grammar
        return Answer(*choices[index], grammar, saw_page=isinstance(self.question, Forks))


def plan(regions: Sequence[Region], page: Page, pixels: Pixels, offer: Offer) -> Iterator[Errand]:
    profile = offer.profile
    if task := profile.page:
        whole = crop_page(page, pixels, profile.max_side)
        yield Errand(Question(whole, task.prompt, task.max_tokens), regions, profile)
        return
    forked = [region for region in regions if offer.forks and _can_fork(region, page, profile)]
    if len(forked) < FEWEST_FORKS:
        forked = []
    for region in regions:
        if region not in forked:
            yield Errand(question(region, page, pixels, profile), [region], profile)
    if forked:
        whole = crop_page(page, pixels, profile.max_side)
        branches = [_branch(region, whole, profile) for region in forked]
        yield Errand(Forks(whole, branches), forked, profile)


def _can_fork(region: Region, page: Page, profile: Profile) -> bool:
    """Whether it is upright and legible in the page's picture. There, tables lose columns."""
    if region.kind == "table":
        return False
    is_upright = math.cos(upright_angle(region, page) + math.radians(page.rotation)) > 0.99
    scale = min(profile.max_side / max(page.width, page.height), 1)
    return is_upright and (scale == 1 or line_height(region) * scale >= LEGIBLE)


def _branch(region: Region, whole: Crop, profile: Profile) -> Branch:
    task = profile.tasks[region.kind]
    box = whole.box(region.block.quad)
    return Branch(region.kind, box, token_limit(region, task), draft(region, task.grammar))


def _from_page(region: Region, choice: Choice, whole: Crop) -> Answer:
    """The model's blocks that lie on the region."""
    height, width = whole.pixels.shape[:2]
    left, top, right, bottom = whole.box(region.block.quad)
    ours = Extent(left / width, top / height, right / width, bottom / height)
    blocks = list(blocks_in(choice.content))
    if choice.finish_reason not in ("stop", None):
        blocks = blocks[:-1]  # those before the last are whole
    contents = [content for box, content in blocks if _overlap(box, ours) >= 0.5]
    if not contents and choice.finish_reason in ("stop", None):
        raise Fault("the answer has no block in that place")
    return Answer("\n".join(contents), "stop" if contents else choice.finish_reason, "blocks", True)


def _overlap(a: Extent, b: Extent) -> float:
    """As a share of the smaller."""
    shared = a.within(b)
    smaller = min(a.width * a.height, b.width * b.height)
    return max(shared.width, 0) * max(shared.height, 0) / max(smaller, 1e-9)
