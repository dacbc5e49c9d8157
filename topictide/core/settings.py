"""What a run is told to do."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import msgspec

from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.options import MethodName, Preset, Texts, Units, listed
from topictide.core.runs import parse_id
from topictide.core.slots import Calendar

METHODS, PRESETS, UNITS = map(get_args, (MethodName, Preset, Units))
OWNERS = {
    "alpha": "walk",
    "copies": "walk",
    "level": "walk",
    "model": "embedding",
    "resolution": "multislice",
    "coupling": "multislice",
}
"""The settings that only one method has."""
FILTERS = ("within", "since", "until", "lang", "matching", "exclude_authors", "exclude_automated")


@dataclass(frozen=True)
class RunSettings:
    method: str = "walk"
    preset: str | None = None
    """`paper` asks for the settings of the method's source, in place of ours."""
    seed: int = 0
    topics: int | None = None
    """How many topics to look for. By default the data decide."""
    alpha: float | None = None
    """The weight of the random walk: the larger, the fewer topics."""
    copies: bool = False
    """Whether retweets and repeated texts count in full when topics are found."""
    level: int = 0
    """−1 for finer topics than the default, and 1 or more for coarser ones."""
    resolution: float | None = None
    """For multislice: the larger, the more topics."""
    coupling: float | None = None
    """For multislice: how strongly a word or author keeps its community from slot to slot."""
    stories: int | None = None
    """How many stories to make. By default the data decide."""
    stability: int = 0
    """How many other seeds to try, to say how often each topic comes back."""
    thesaurus: str | None = None
    """The thesaurus whose concepts are found in the text: given as a file, and kept as FILE@FINGERPRINT."""
    units: str | None = None
    """What topics are made of, given a thesaurus."""
    model: str | None = None
    """A sentence-transformers model, by name or folder, in place of FastText."""
    within: tuple[str, ...] = ()
    """Topics or lineages of another run, to whose tweets this one is confined."""
    since: datetime | None = None
    until: datetime | None = None
    """The first time that is left out."""
    lang: tuple[str, ...] = ()
    matching: tuple[str, ...] = ()
    """Queries, of which a tweet must match one."""
    exclude_authors: tuple[str, ...] = ()
    """Ids or handles."""
    exclude_automated: bool = False

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise TopictideError(f"There is no method {self.method!r}.\nChoose one of {', '.join(METHODS)}.")
        if self.preset and self.preset not in PRESETS:
            raise TopictideError(f"There is no preset {self.preset!r}.\nThe only one is `paper`.")
        if self.topics is not None and self.topics < 1:
            raise TopictideError("--topics must be at least 1.")
        if self.stories is not None and self.stories < 1:
            raise TopictideError("--stories must be at least 1.")
        if self.alpha is not None and not 0 <= self.alpha < float("inf"):
            raise TopictideError("--alpha must be a number of at least 0.")
        if not 0 <= self.seed < 2**31:
            raise TopictideError(f"--seed must be from 0 to {2**31 - 1}.")
        if self.since and self.until and self.since >= self.until:
            raise TopictideError("--since must be earlier than --until.")
        if self.stability < 0:
            raise TopictideError("--stability must be at least 0.")
        if self.resolution is not None and not 0 < self.resolution < float("inf"):
            raise TopictideError("--resolution must be a number above 0.")
        if self.coupling is not None and not 0 <= self.coupling < float("inf"):
            raise TopictideError("--coupling must be a number of at least 0.")
        if self.units is not None and self.units not in UNITS:
            raise TopictideError(f"There are no units {self.units!r}.\nChoose one of {', '.join(UNITS)}.")
        self._refuse_conflicts()

    def _refuse_conflicts(self) -> None:
        for name, owner in OWNERS.items():
            if self.method != owner and getattr(self, name) != getattr(RunSettings, name):
                raise TopictideError(
                    f"--{name} does not apply to the method {self.method}.\nLeave it out, or use --method {owner}."
                )
        if self.made_of != "words" and not self.thesaurus:
            raise TopictideError(f"--units {self.units} needs concepts.\nName a SKOS file with --thesaurus.")
        if self.model and self.preset:
            raise TopictideError("The paper's vectors are FastText's.\nGive either --preset or --model.")
        if len({parse_id(id)[0] for id in self.within}) > 1:
            raise TopictideError("These ids belong to different runs.\nName topics or lineages of one run.")

    @property
    def made_of(self) -> str:
        """The units. By default concepts stand among the words, so that what a thesaurus lacks is still seen."""
        if self.units or not self.thesaurus:
            return self.units or "words"
        return "leaves" if self.preset and self.method == "nmf" else "mixed"

    @property
    def is_filtered(self) -> bool:
        return any(getattr(self, name) for name in FILTERS)

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that are not the defaults, as they are recorded."""
        defaults = RunSettings().record()
        return {name: value for name, value in self.record().items() if value != defaults[name]}

    def for_method(self, method: str | None) -> RunSettings:
        """Return these settings without those that another method cannot take."""
        if method in (None, self.method):
            return self
        return replace(self, **{name: getattr(RunSettings, name) for name in ("preset", *OWNERS)})

    @property
    def parent(self) -> str | None:
        """The run that this one refines."""
        return parse_id(self.within[0])[0] if self.within else None

    @classmethod
    def parse(cls, given: dict[str, Any], calendar: Calendar, base: RunSettings | None = None) -> RunSettings:
        """Read settings as a user gives them: times may be text, and lists may be written with commas."""
        times: dict[str, Any] = {
            name: calendar.time(given[name]) for name in ("since", "until") if name in given
        }
        lists = {name: _listed(value) for name, value in given.items() if getattr(cls, name, None) == ()}
        if "matching" in given:
            # A query reads its own commas, which may be inside quotes.
            lists["matching"] = tuple(sorted({query.strip() for query in listed(given["matching"])} - {""}))
        values: dict[str, Any] = {**given, **times, **lists}
        if model := given.get("model"):
            # A folder must be found again from any working directory.
            folder = Path(model).expanduser()
            values["model"] = str(folder.resolve() if folder.is_dir() else model)
        return replace(base or cls(), **values)

    @classmethod
    def restore(cls, recorded: dict[str, Any]) -> RunSettings:
        return msgspec.convert(recorded, cls)

    def record(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    @property
    def recipe(self) -> str:
        """A fingerprint of all that decides a slot's topics, other than its tweets."""
        of_topics = {name: value for name, value in self.record().items() if name != "stories"}
        return digest([of_topics, version("topictide")])


def _listed(value: Texts) -> tuple[str, ...]:
    text = ",".join(listed(value))
    return tuple(sorted({item.strip() for item in text.split(",")} - {""}))
