"""What each family of models is asked, and in which grammar it answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ppocr6.errors import OptionError
from ppocr6.vlm.region import Kind

Grammar: TypeAlias = Literal["plain", "latex", "otsl", "html", "doctags", "blocks"]


@dataclass(frozen=True)
class Task:
    prompt: str
    grammar: Grammar
    max_tokens: int
    max_aspect: float = 50  # a longer crop is padded; several processors refuse one of 200
    low_detail: bool = False  # asks the server not to enlarge the crop


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    ids: str  # a pattern for the ids under which servers list it
    tasks: Mapping[Kind, Task] = field(default_factory=dict)
    page: Task | None = None  # for a model that takes whole pages only
    max_side: int = 2048  # pixels; the model would shrink a larger picture anyway
    # Request fields beyond OpenAI's. A server that refuses them is asked again without.
    extras: Mapping[str, object] = field(default_factory=dict)


MINICPM_OCR = Profile(
    name="minicpm-ocr",
    ids="minicpm.?ocr(?!.*(dspark|jev))",  # not its drafter, nor its judge
    tasks={
        "text": Task("Text Recognition:", "plain", 4096),
        "table": Task("Table Recognition:", "otsl", 8192),
        "formula": Task("Formula Recognition:", "latex", 2048),
    },
    extras={"skip_special_tokens": False, "chat_template_kwargs": {"enable_thinking": False}},
)
HPD_PARSING = Profile(
    name="hpd-parsing",
    ids="hpd.?parsing",
    page=Task("document parsing with fork.", "blocks", 8000),
    max_side=2688,
    extras={"skip_special_tokens": False},
)
PADDLEOCR_VL = Profile(
    name="paddleocr-vl",
    ids="paddleocr.?vl",
    tasks={
        "text": Task("OCR:", "plain", 4096),
        "table": Task("Table Recognition:", "otsl", 4096),
        "formula": Task("Formula Recognition:", "latex", 4096),
    },
    extras={"skip_special_tokens": False},
)
GLM_OCR = Profile(
    name="glm-ocr",
    ids="glm.?ocr",
    tasks={
        "text": Task("Text Recognition:", "plain", 8192),
        "table": Task("Table Recognition:", "html", 8192),
        "formula": Task("Formula Recognition:", "latex", 8192),
    },
    extras={"repetition_penalty": 1.1},
)
GRANITE_DOCLING = Profile(
    name="granite-docling",
    ids="granite.?docling",
    tasks={
        # It stretches a picture over square tiles, and takes text for a page.
        "text": Task(
            "Convert this page to docling.", "doctags", 4096, max_aspect=2, low_detail=True
        ),
        "table": Task("Convert table to OTSL.", "doctags", 6000, low_detail=True),
        "formula": Task("Convert formula to LaTeX.", "doctags", 2048, low_detail=True),
    },
    extras={"skip_special_tokens": False},
)

PROFILES = {
    profile.name: profile
    for profile in (MINICPM_OCR, HPD_PARSING, PADDLEOCR_VL, GLM_OCR, GRANITE_DOCLING)
}


def named(name: str) -> Profile:
    if profile := PROFILES.get(str(name).lower()):
        return profile
    raise OptionError(f"unknown VLM profile {name!r}; choose from {', '.join(PROFILES)}")


def for_model(model: str) -> Profile | None:
    return next((p for p in PROFILES.values() if re.search(p.ids, model, re.IGNORECASE)), None)
