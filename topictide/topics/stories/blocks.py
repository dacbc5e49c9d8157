"""The stories of each block of a run. A large run keeps them in the cache, and finds only those that changed."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import polars as pl

from analytics.stories.settings import StorySettings
from topictide.core.bundles import blocks
from topictide.core.cache import Cache, slot_digests
from topictide.core.digests import digest
from topictide.core.progress import progress
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import marked_in
from topictide.topics.camps import extending
from topictide.topics.camps.evidence import sampled, without_authors
from topictide.topics.describing import UNRELATED
from topictide.topics.draft import Draft
from topictide.topics.reading import Reading, read_tweets
from topictide.topics.stories.carrying import carried_over, relayed, with_tweets
from topictide.topics.stories.finding import Past, find_block
from topictide.topics.stories.tallies import Tally

FRAMES = ("members", "topics", "names", *Tally._fields, "evidence", "texts", "spellings", *extending.FRAMES)


@dataclass(frozen=True)
class Block:
    slots: Sequence[datetime]
    key: str
    """A digest of all that it was found from. It is empty if the block is the whole run."""
    frames: Mapping[str, pl.LazyFrame]
    """What `find_block` returned, and the `evidence` for camps: of all authors in a whole run, or else of a sample."""


def gathered(found: Sequence[Block], name: str) -> pl.LazyFrame:
    return pl.concat(block.frames[name] for block in found)


def block_slots(topics: pl.DataFrame, settings: RunSettings) -> list[list[datetime]]:
    """Cut a run's slots, given its TOPIC rows. A number of stories can only be asked of the whole."""
    sizes = dict(topics.group_by("slot").agg(pl.sum("tweets")).iter_rows())
    return [sorted(sizes)] if settings.stories and sizes else blocks(sizes)


def find_blocks(
    workspace: Stores,
    draft: Draft,
    settings: RunSettings,
    topics: pl.DataFrame,
    marked: Callable[[], pl.Series],
    pool: Executor,
    cache: Cache,
    meanwhile: Sequence[Callable[[], object]] = (),
) -> list[Block]:
    """Find the stories of each block, given the run's TOPIC rows. Only a whole run asks for the `marked` authors.

    The steps to do `meanwhile` are started once the threads are free.
    """
    spans, ordered = block_slots(topics, settings), topics.sort("id")
    read = partial(read_tweets, workspace, draft, settings, ids=ordered["id"], pool=pool)
    find = partial(
        find_block,
        workspace,
        related=(ordered["label"] != UNRELATED).to_numpy(),
        settings=StorySettings(count=settings.stories),
    )
    whole = read(spans[0]) if len(spans) == 1 else None
    for start in meanwhile:
        start()
    if whole:
        reading, evidence = whole
        frames = find(reading, marked=marked, past=Past())[0] | {
            "evidence": without_authors(evidence, marked())
        }
        return [Block(spans[0], "", {name: rows.lazy() for name, rows in frames.items()})]

    def new_block(slots: Sequence[datetime]) -> dict[str, pl.DataFrame]:
        marks = pool.submit(marked_in, workspace.store, slots)
        (reading, evidence), past = read(slots), Past()
        if found:
            carried = with_tweets(*(found[-1].frames[name].collect() for name in ("texts", "spellings")))
            sources = relayed(reading, [block.frames["members"] for block in found])
            reading = Reading.joined([carried, sources, reading])
            past = Past(*(gathered(found, name).collect() for name in ("names", "volumes")))
        frames, story = find(reading, marked=marks.result, past=past)
        carried, so_far = (
            carried_over(reading, story),
            topics.filter(pl.col("slot") <= slots[-1])["tweets"].sum(),
        )
        told = frames["members"].select("id", "story")
        evidence = without_authors(evidence, marks.result()).join(
            told, on="id", how="left", maintain_order="left"
        )
        frames |= extending.authors_features(evidence, reading.spellings)
        sample = evidence.filter("usable", sampled(int(so_far)))
        return frames | {"evidence": sample, "texts": carried.texts, "spellings": carried.spellings}

    found: list[Block] = []
    digests, key = slot_digests(workspace), digest(settings.record())
    with progress("Finding stories", "slots", len(draft.slots)) as advance:
        for slots in spans:
            own = topics.filter(pl.col("slot").is_between(slots[0], slots[-1]))
            key = digest(
                [
                    key,
                    [digests.get(slot) for slot in slots],
                    digest(own.select("id", "label", "tweets", "texts")),
                ]
            )
            found.append(Block(slots, key, cache.find(key, FRAMES) or cache.keep(key, new_block(slots))))
            advance(len(slots))
    return found
