"""What can go wrong with a second opinion. None of it leaves this package: our reading stays."""


class Fault(Exception):
    """There is no answer that can be used. The message says why, and goes into a warning."""
