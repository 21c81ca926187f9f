"""The line classifier: a narrow LCNetV4, whose features are averaged along the line."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ppocr6.nets.backbone import Backbone, SimpleStem
from ppocr6.nets.layers import Normed, conv
from ppocr6.nets.tiers import CLASSIFIERS, ClassifierSpec


class ClassificationNet(nn.Module):
    """Lines [batch, 3, H, W] to probabilities [batch, classes].

    Class 0 is no text. Then come the scripts upright, and the same upside down.
    """

    def __init__(self, spec: ClassifierSpec) -> None:
        super().__init__()
        self.spec = spec
        tier = CLASSIFIERS[spec.tier]
        self.backbone = Backbone(SimpleStem, tier, (1, 2, 1, (2, 1)), spec.branches)
        self.widen = Normed(conv(tier.stages[-1][0], tier.neck_width))
        self.classifier = nn.Linear(tier.neck_width, 1 + 2 * len(spec.scripts))

    def logits(self, x: Tensor) -> Tensor:
        features = F.relu(self.widen(self.backbone(x)[-1]))
        # With the square, one telling letter is not lost in the mean of a long line.
        return self.classifier((features * features).mean((2, 3)).add(1e-4).sqrt())

    def forward(self, x: Tensor) -> Tensor:
        return self.logits(x).softmax(-1, dtype=torch.float32)
