"""The ways to find topics. Each is a module here, imported only when a run uses it.

A module whose scope is one slot has `find(slot: SlotData, settings: RunSettings) -> Topics`. One whose scope
is the corpus has `find_all(slots: Sequence[SlotData], settings: RunSettings) -> CorpusTopics`.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import Literal

from topictide.core.extras import require


@dataclass(frozen=True)
class Method:
    name: str
    scope: Literal["slot", "corpus"]

    def load(self) -> ModuleType:
        return require(f"{__name__}.{self.name}", extra="methods")


METHODS = {
    method.name: method
    for method in (
        Method("walk", "slot"),
        Method("nmf", "slot"),
        Method("embedding", "corpus"),
        Method("multislice", "corpus"),
        Method("lda", "slot"),
    )
}
