"""The recognisers for scripts that a model lacks."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from ppocr6.common.scripts import CYRILLIC, SCRIPTS
from ppocr6.weights.hub import UnavailableError
from ppocr6.weights.languages import EAST_SLAVIC, LANGUAGES
from ppocr6.weights.model import Model, official
from ppocr6.weights.store import download, folder_of, holds

# Scripts are languages too. The first repository of each is the one to download.
REPOSITORIES = {
    script: [language.recognizer]
    for script in SCRIPTS
    if (language := LANGUAGES.get(script)) and language.recognizer
}
REPOSITORIES[CYRILLIC].append(EAST_SLAVIC)

logger = logging.getLogger("ppocr6")


@dataclass(frozen=True, slots=True)
class OtherScripts:
    """Where the official ones come from."""

    held: dict[str, Model] = field(default_factory=dict)
    may_download: bool = False

    @classmethod
    def under(cls, root: Path | None, may_download: bool) -> "OtherScripts":
        """Those in a folder of models, or else in the cache. A folder is never added to."""
        held = {
            script: official(repository, folder_of(repository, root))
            for script, repositories in REPOSITORIES.items()
            for repository in reversed(repositories)
            if holds(repository, root)
        }
        return cls(held, may_download and not root)

    def find(self, script: str, may_download: bool) -> Model | None:
        if script in self.held or not (
            may_download and self.may_download and script in REPOSITORIES
        ):
            return self.held.get(script)
        repository = REPOSITORIES[script][0]
        try:
            return official(repository, download(repository))
        except UnavailableError as error:
            logger.warning(
                "%s, so there is no official recogniser for %s", error.cause, script.title()
            )
            return None
