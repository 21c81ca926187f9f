"""Finding lines of text."""

from ppocr6.detection.detector import Detector

__all__ = ["Detector"]
