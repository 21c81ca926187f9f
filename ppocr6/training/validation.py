"""Scores on held-out labels, computed in torch while a model trains."""

import math
from collections.abc import Sequence
from contextlib import closing

import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from ppocr6 import detection
from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import as_tuples
from ppocr6.common.look_alikes import shared_by
from ppocr6.common.threads.workers import TaskGroup, Workers
from ppocr6.evaluation.labels import PageLabel
from ppocr6.evaluation.regions import tally_detection
from ppocr6.evaluation.tally import scores
from ppocr6.inference.normalize import Normalizer
from ppocr6.nets.classifier import ClassificationNet
from ppocr6.nets.detector import DetectionNet
from ppocr6.nets.recognizer import RecognitionNet
from ppocr6.training import data, examples
from ppocr6.training.examples import LineExample
from ppocr6.weights.model import DetectorConfig


@torch.no_grad()
def best_classes(network: RecognitionNet | ClassificationNet, image: Pixels) -> Tensor:
    spec, device = network.spec, network.classifier.weight.device
    width = min(max(math.ceil(data.natural_width(image, spec)), 16), data.MAX_LINE_WIDTH)
    x = data.line_tensor([data.resize(image, width, spec.height)], width).to(device)
    return network(x)[0].argmax(-1)


def read_line(network: RecognitionNet, image: Pixels) -> str:
    classes = best_classes(network, image).unique_consecutive().tolist()
    alphabet = network.spec.alphabet
    return examples.tidy("".join(alphabet[i - 1] for i in classes if i))


def score_recognizer(network: RecognitionNet, lines: Sequence[LineExample]) -> dict[str, float]:
    """In percent, with spaces counted. The first is 100 less the character error rate."""
    twins = str.maketrans(shared_by(network.spec.dictionary))
    errors = [
        Levenshtein.distance(read_line(network, line.picture()), line.text.translate(twins))
        for line in lines
    ]
    return {
        "character_accuracy": 100 - 100 * sum(errors) / sum(len(line.text) for line in lines),
        "line_accuracy": 100 * errors.count(0) / len(errors),
    }


def score_classifier(network: ClassificationNet, lines: Sequence[LineExample]) -> dict[str, float]:
    """The percentage of lines that are given their own script, upright."""
    right = [
        int(best_classes(network, line.picture())) == data.script_class(line.text, network.spec)
        for line in lines
    ]
    return {"accuracy": 100 * sum(right) / len(right)}


def score_detector(network: DetectionNet, pages: Sequence[PageLabel]) -> dict[str, float]:
    """H-mean in percent, with each page at the scale that `OCR` would choose."""
    spec, device = network.spec, network.head.last.weight.device
    normalize = Normalizer(data.PAGE_MEAN, data.PAGE_STD)

    @torch.no_grad()
    def run(tile: Pixels) -> Floats:
        return network(torch.from_numpy(normalize(tile)).to(device))[0, 0].cpu().numpy()

    thresholds = spec.thresh, spec.box_thresh, spec.unclip_ratio
    detector = detection.Detector(run, DetectorConfig(data.PAGE_MEAN, data.PAGE_STD, *thresholds))
    tallies = []
    with closing(Workers(1)) as workers:
        for page in pages:
            quads = detector.detect(examples.read_page(page)[0], TaskGroup(workers))
            tallies.append(tally_detection(page.regions, as_tuples(quads)))
    return {"hmean": scores(*tallies).get("hmean", 0)}
