"""Finding lines of text."""

from ppocr6.detection.detector import Detector
from ppocr6.detection.paper import is_mostly_paper

__all__ = ["Detector", "is_mostly_paper"]
