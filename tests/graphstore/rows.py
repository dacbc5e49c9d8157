"""Small invented parts for the tests of the stores."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from graphstore.schema.corpus import OCCURS, SLOT, TWEET, USED
from graphstore.schema.tables import TIME, Edge, Node
from graphstore.schema.topics import ABOUT, BECOMES, HAS_WORD, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part

FIRST, SECOND, THIRD = (datetime(2011, 3, 11, hour, tzinfo=UTC) for hour in (5, 6, 7))


def frame(table, **columns):
    """Return rows of a table, with nulls in the columns that are not given."""
    rows = pl.DataFrame(columns, schema={name: table.columns[name] for name in columns})
    return table.conform(
        rows.with_columns(pl.lit(None).alias(name) for name in table.columns if name not in columns)
    )


def with_slot(rows, slot):
    return rows.select(pl.lit(slot, TIME).alias("slot"), pl.all())


def tweets(slot, authors, name=None):
    """Return a tweet for each id in `authors`, a second apart."""
    return frame(
        TWEET,
        id=list(authors),
        time=[slot + timedelta(seconds=number) for number in range(len(authors))],
        author=list(authors.values()),
        author_name=[name] * len(authors),
        text=[f"post {id}" for id in authors],
    )


def slot_part(slot, authors, name=None):
    people = sorted(set(authors.values()))
    rows = {
        TWEET: tweets(slot, authors, name),
        SLOT: frame(SLOT, id=[str(slot)], tweets=[len(authors)]),
        USED: frame(USED, author=people, word=["quake"] * len(people), count=[1] * len(people)),
        OCCURS: frame(OCCURS, word=["quake"], slot_id=[str(slot)], count=[len(authors)]),
    }
    return Part(rows, slot)


def topic_part(run, slot, word, about):
    """Return one topic, whose id is the slot's time of day."""
    id = f"{slot:%H:%M}"
    rows = {
        TOPIC: frame(TOPIC, id=[id], rank=[1], label=[word]),
        HAS_WORD: frame(HAS_WORD, topic=[id], word=[word], weight=[1.0], rank=[1]),
        ABOUT: frame(ABOUT, tweet=about, topic=[id] * len(about), rank=list(range(len(about)))),
    }
    return Part(rows, slot, run)


def lineage_part(run, slots):
    topics = [f"{slot:%H:%M}" for slot in slots]
    pairs = list(pairwise(topics))
    rows = {
        LINEAGE: frame(LINEAGE, id=["story"], start=slots[:1]),
        PART_OF: frame(PART_OF, topic=topics, lineage=["story"] * len(topics)),
        BECOMES: frame(BECOMES, source=[one for one, _ in pairs], target=[other for _, other in pairs]),
    }
    return Part(rows, run=run)


def random_parts(tables, slots, seed=0, run="main"):
    """Fill any tables with random rows, whose edges end at nodes that exist."""
    random = np.random.default_rng(seed)

    def keys(node, slot):
        if not isinstance(node, Node):
            return [f"{node.label} {number}" for number in range(seed, seed + 6)]
        prefix = (slot or slots[0]) if node.by_slot else ""
        return [f"{node.name} {prefix} {number}" for number in range(seed, seed + 6)]

    def value(dtype):
        if isinstance(dtype, pl.List):
            return [value(dtype.inner) for _ in range(random.integers(3))]
        if dtype == TIME:
            return FIRST + timedelta(microseconds=int(random.integers(-(10**16), 10**15)))
        if dtype.is_numeric():
            return int(random.integers(-(2**62), 2**62)) if dtype.is_integer() else random.normal()
        return bool(random.integers(2)) if dtype == pl.Boolean else f"text {random.integers(10**9)}"

    def numbers(dtype):
        return isinstance(dtype, pl.List) and dtype.inner.is_numeric()

    def rows(table, slot):
        columns = {
            name: [
                value(dtype) if name in table.order or numbers(dtype) or random.random() < 0.8 else None
                for _ in range(6)
            ]
            for name, dtype in table.columns.items()
        }
        if isinstance(table, Edge):
            for end in (table.source, table.target):
                columns[end.column] = random.permutation(keys(end.node, slot)).tolist()
        else:
            columns["id"] = keys(table, slot)
        return frame(table, **columns)

    return [
        Part({table: rows(table, slot)}, slot, run if table.by_run else None)
        for table in tables
        for slot in (slots if table.by_slot else [None])
    ]


def assert_holds(store, tables, parts, run="main"):
    for table in tables:
        written = [(part.rows[table], part.slot) for part in parts if table in part.rows]
        expected = pl.concat(with_slot(rows, slot) if slot else rows for rows, slot in written)
        assert_frame_equal(store.read(table, run=run), expected, check_exact=True)
