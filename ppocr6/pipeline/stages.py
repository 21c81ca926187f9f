"""The stages that hold networks, and which of their tiers a picture gets."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ppocr6.common.arrays import Pixels
from ppocr6.detection import Detector, is_mostly_paper
from ppocr6.inference.backend import Backend
from ppocr6.pipeline.script_models import ScriptModels, load_recognizer
from ppocr6.recognition import Recognizer
from ppocr6.recognition.routing import Router, scripts_of
from ppocr6.weights import ModelSet

if TYPE_CHECKING:
    from ppocr6.vlm import Refiner


class Stages:
    def __init__(self, backend: Backend, models: ModelSet, refiner: "Refiner | None") -> None:
        self.models = models
        self.refiner = refiner
        self.release_memory = backend.release_memory
        # Upper tiers may load when they are first needed, which for clean pages is never.
        self.detectors = []
        for tier, model in enumerate(models.detectors):
            settings = model.detector_config()
            detect = backend.detector(model, settings, lazy=tier > 0)
            self.detectors.append(Detector(detect, settings, backend.tile_side))
        tiers = [
            load_recognizer(backend, model, lazy=tier > 0)
            for tier, model in enumerate(models.recognizers)
        ]
        latin = models.latin_recognizer
        self.latin_tier = load_recognizer(backend, latin, lazy=True) if latin else None
        router = None
        if models.other_scripts:
            others = ScriptModels(backend, models.other_scripts, self.latin_tier)
            router = Router(others.classifier, scripts_of(tiers), others.recognizer_for)
        self.cascade = Recognizer(tiers, router, models.script)
        self.first_tier = Recognizer(tiers[:1])
        # It checks text layers too, which is no reason for a download.
        at_hand = router and replace(router, may_download=False)
        self.top_tier = Recognizer(tiers[-1:], at_hand, models.script)
        self.looks_twice = models.looks_twice

    def for_picture(self, pixels: Pixels) -> tuple[Detector, Recognizer, bool]:
        """Its tiers, and whether it is paper.

        In a scene the cheap tiers miss text and are sure of wrong words, so it skips them.
        """
        if is_mostly_paper(pixels):
            return self.detectors[0], self.cascade, True
        return self.detectors[-1], self.top_tier, False
