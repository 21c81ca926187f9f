"""NRTR: an attention decoder that guides a recogniser's backbone in training only."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ppocr6.nets.recognizer import DROPOUT, as_sequence
from ppocr6.nets.tiers import RECOGNIZERS, RecognizerSpec

PAD, START, END = 0, 2, 3  # 1 is "unknown", which no checked label holds
FROM_CTC = 3  # a character's token is its CTC class plus this


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    rates = 10000 ** -(torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class NRTR(nn.Module):
    def __init__(self, spec: RecognizerSpec) -> None:
        super().__init__()
        tier = RECOGNIZERS[spec.tier]
        width, tokens = tier.nrtr_width, len(spec.alphabet) + 5
        self.memory = nn.Linear(tier.stages[-1][0], width, bias=False)
        self.embedding = nn.Embedding(tokens, width)
        self.dropout = nn.Dropout(DROPOUT)
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(width, width // 32, 4 * width, DROPOUT, batch_first=True)
            for _ in range(4)
        )
        self.classifier = nn.Linear(width, tokens, bias=False)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)

    def forward(self, features: Tensor, tokens: Tensor) -> Tensor:
        """Logits [batch, length, tokens] of what follows each of `tokens` [batch, length]."""
        length, width = tokens.shape[1], self.embedding.embedding_dim
        memory = self.memory(as_sequence(features))
        x = self.embedding(tokens) * width**0.5 + sinusoids(length, width, tokens.device)
        x = self.dropout(x)
        future = torch.ones(length, length, dtype=torch.bool, device=tokens.device).triu(1)
        for layer in self.layers:
            x = layer(x, memory, tgt_mask=future, tgt_is_causal=True)
        return self.classifier(x)

    def loss(self, features: Tensor, classes: Tensor, lengths: Tensor) -> Tensor:
        """Cross-entropy a token, for CTC labels `classes` [batch, longest] padded with 0."""
        tokens = F.pad(torch.where(classes > 0, classes + FROM_CTC, PAD), (1, 1), value=PAD)
        tokens[:, 0] = START
        tokens.scatter_(1, lengths[:, None] + 1, END)
        logits = self(features, tokens[:, :-1]).float()
        return F.cross_entropy(
            logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=PAD, label_smoothing=0.1
        )
