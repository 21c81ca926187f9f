"""Scores a model on labelled images: what is behind `ppocr6 eval`."""
