"""Scores on held-out labels, computed in torch while a model trains."""

import math
from collections.abc import Sequence

import torch
from rapidfuzz.distance import Levenshtein

from ppocr6.arrays import Pixels
from ppocr6.labels import LineLabel, PageLabel
from ppocr6.nets.detector import Detector
from ppocr6.nets.recognizer import Recognizer
from ppocr6.training import data


@torch.no_grad()
def read_line(network: Recognizer, image: Pixels) -> str:
    spec, device = network.spec, network.classifier.weight.device
    width = min(max(math.ceil(data.natural_width(image, spec)), 16), data.MAX_LINE_WIDTH)
    x = data.line_tensor([data.resize(image, width, spec.height)], width).to(device)
    classes = network(x)[0].argmax(-1).unique_consecutive().tolist()
    return "".join(spec.alphabet[i - 1] for i in classes if i)


def score_recognizer(network: Recognizer, labels: Sequence[LineLabel]) -> dict[str, float]:
    errors = [
        Levenshtein.distance(
            read_line(network, data.read_picture(label.images[0], label.origin)).strip(), label.text
        )
        for label in labels
    ]
    return {
        "character_accuracy": 1 - sum(errors) / max(1, sum(len(label.text) for label in labels)),
        "line_accuracy": errors.count(0) / len(errors),
    }


def score_detector(network: Detector, labels: Sequence[PageLabel]) -> dict[str, float]:
    raise NotImplementedError
