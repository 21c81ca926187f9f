"""Every error that ppocr6 raises on purpose. Messages are one line and say what to do."""


class OCRError(Exception):
    """The base of all our errors."""


class InputError(OCRError):
    """A file is missing, damaged, locked or not a picture."""


class LimitError(InputError):
    """An input is past one of the `Limits`."""


class ModelError(OCRError):
    """A model cannot be found, fetched, verified or run."""


class DeviceError(OCRError):
    """The device or back end that was asked for is not there."""


class OptionError(OCRError, ValueError):
    """An argument has a value that it cannot have."""


def one_line(error: BaseException) -> str:
    """Another library's message, fit to be part of ours."""
    return " ".join(str(error).split())
