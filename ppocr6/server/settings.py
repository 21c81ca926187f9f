"""What an operator decides about a server. It imports without the web libraries."""

import ipaddress
import math
from dataclasses import dataclass, field

from ppocr6.errors import OptionError
from ppocr6.options import Limits

# Tighter than the library's, as several strangers' files are in memory at once.
LIMITS = Limits(max_pixels=100_000_000, max_bytes=100_000_000, max_pages=1000)


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8080
    api_key: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()  # names besides localhost that a loopback server goes by
    concurrency: int | None = None  # requests at work at once; by default the app decides
    queue: int = 32  # requests besides those, which upload, wait or download
    timeout: float = 600  # seconds from a request's first byte to the end of its work

    def __post_init__(self) -> None:
        key = self.api_key
        if key is not None and not (key and all("!" <= character <= "~" for character in key)):
            raise OptionError("the API key must be printable ASCII without spaces, and not empty")
        if not self.host:
            raise OptionError("the host is empty; to listen on every address, name 0.0.0.0")
        if self.concurrency is not None and self.concurrency < 1:
            raise OptionError(f"concurrency must be 1 or more, not {self.concurrency}")
        if self.queue < 0:
            raise OptionError(f"queue must be 0 or more, not {self.queue}")
        if not 0 < self.timeout < math.inf:
            raise OptionError(f"timeout must be a number of seconds above 0, not {self.timeout}")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"
