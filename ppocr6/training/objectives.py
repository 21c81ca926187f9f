"""What is minimised: each network with its training heads and its losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ppocr6.nets.classifier import ClassificationNet
from ppocr6.nets.detector import DetectionNet, TrainingHeads
from ppocr6.nets.nrtr import NRTR
from ppocr6.nets.recognizer import RecognitionNet

Batch = dict[str, Tensor]
Losses = dict[str, Tensor]

EPSILON = 1e-6
LEVEL_WEIGHTS = (0.4, 0.3, 0.2)


def dice(probability: Tensor, text: Tensor, valid: Tensor) -> Tensor:
    probability, text = probability * valid, text * valid
    return 1 - 2 * (probability * text).sum() / (probability.sum() + text.sum() + EPSILON)


def focal(probability: Tensor, text: Tensor, valid: Tensor) -> Tensor:
    right = torch.where(text > 0, probability, 1 - probability).clamp(EPSILON, 1 - EPSILON)
    wrong = 1 - right
    weight = valid * (0.75 - 0.5 * text) * wrong.square() * wrong.sqrt()  # a power of 2.5
    return -(weight * right.log()).sum() / (valid.sum() + EPSILON)


def db_loss(probability: Tensor, threshold: Tensor | None, batch: Batch) -> Tensor:
    """Differentiable binarisation's loss, for maps [batch, 1, H, W]."""

    def segmentation(predicted: Tensor) -> Tensor:
        targets = batch["text"], batch["valid"]
        return dice(predicted, *targets) + focal(predicted, *targets)

    loss = 5 * segmentation(probability)
    if threshold is None:
        return loss
    near = batch["near_border"]
    error = ((threshold - batch["threshold"]).abs() * near).sum() / (near.sum() + EPSILON)
    return loss + 10 * error + segmentation(torch.sigmoid(50 * (probability - threshold)))


class DetectionObjective(nn.Module):
    def __init__(self, network: DetectionNet, heads: TrainingHeads | None) -> None:
        super().__init__()
        self.network = network
        self.heads = heads

    def forward(self, batch: Batch) -> Losses:
        features, pyramid = self.network.neck(self.network.backbone(batch["images"]))
        threshold = self.heads.threshold(features) if self.heads else None
        losses = {"db": db_loss(self.network.head(features), threshold, batch)}
        if self.heads and (levels := self.heads.auxiliary(pyramid)):
            weighted = zip(LEVEL_WEIGHTS, levels, strict=True)
            losses["levels"] = torch.stack([w * db_loss(*m, batch) for w, m in weighted]).sum()
        return losses


class Teacher:
    """A frozen recogniser whose dictionary holds the student's. No module, so never saved."""

    def __init__(self, network: RecognitionNet, alphabet: str) -> None:
        self.network = network.eval()
        self.classes = [0, *(network.spec.classes[character] for character in alphabet)]

    @torch.no_grad()
    def __call__(self, images: Tensor) -> Tensor:
        """Log-probabilities over the student's classes."""
        logits = self.network.logits(self.network.features(images))
        return logits[..., self.classes].float().log_softmax(-1)


class RecognitionObjective(nn.Module):
    def __init__(
        self, network: RecognitionNet, heads: NRTR | None, teacher: Teacher | None, batch_size: int
    ) -> None:
        super().__init__()
        self.network = network
        self.heads = heads
        self.teacher = teacher
        self.batch_size = batch_size

    def forward(self, batch: Batch) -> Losses:
        features = self.network.features(batch["images"])
        scores = self.network.logits(features).float().log_softmax(-1)
        classes, lengths = batch["classes"], batch["lengths"]
        steps = torch.full_like(lengths, scores.shape[1])
        ctc = F.ctc_loss(scores.transpose(0, 1), classes, steps, lengths, reduction="sum")
        # A batch holds few long lines or many short ones; a line weighs the same in either.
        losses = {"ctc": ctc / self.batch_size}
        if self.heads:
            losses["nrtr"] = self.heads.loss(features, classes, lengths)
        if self.teacher:
            taught = self.teacher(batch["images"])
            divergence = F.kl_div(scores, taught, reduction="none", log_target=True)
            losses["distillation"] = divergence.sum(-1).mean()
        return losses


class ClassificationObjective(nn.Module):
    heads = None

    def __init__(self, network: ClassificationNet, batch_size: int) -> None:
        super().__init__()
        self.network = network
        self.batch_size = batch_size

    def forward(self, batch: Batch) -> Losses:
        logits = self.network.logits(batch["images"]).float()
        return {
            "class": F.cross_entropy(logits, batch["classes"], reduction="sum") / self.batch_size
        }


Objective = DetectionObjective | RecognitionObjective | ClassificationObjective
