"""Lines and pages of made-up print, with their labels. Needs neither torch nor any system file.

fonts + phrases → typeset → lines or pages → wear → scan
"""

from ppocr6.training.synth.alphabet import LATIN
from ppocr6.training.synth.synthesizer import Synthesizer

__all__ = ["LATIN", "Synthesizer"]
