"""Reading lines of text."""

from ppocr6.recognition.legibility import warnings_for
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.recognizer import Found, Recognizer

__all__ = ["Found", "Reader", "Recognizer", "warnings_for"]
