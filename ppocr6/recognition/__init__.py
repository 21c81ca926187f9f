"""Reading lines of text."""

from ppocr6.recognition.legibility import patchy_lines, warnings_for
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.recognizer import Found, Recognizer

__all__ = ["Found", "Reader", "Recognizer", "patchy_lines", "warnings_for"]
