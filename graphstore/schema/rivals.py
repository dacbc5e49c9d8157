"""What sets topics against and inside each other."""

import polars as pl

from graphstore.schema.tables import TIME, WORDS, Edge, End, Node, Table
from graphstore.schema.topics import TOPIC

# Every two topics of a slot that share a subject. Rivals are chosen among them.
RESEMBLES = Edge(
    name="RESEMBLES",
    columns={"topic": pl.String, "other": pl.String, "overlap": pl.Float64},
    order=("topic", "other"),
    source=End(TOPIC, "topic"),
    target=End(TOPIC, "other"),
    by_run=True,
)

# All but `score` and `overlap` describe the two lineages, over all the slots in which they meet.
RIVALS = Edge(
    name="RIVALS",
    columns={
        "topic": pl.String,  # of the lineage that began first
        "rival": pl.String,
        "score": pl.Float64,
        "overlap": pl.Float64,
        "separation": pl.Float64,
        "z": pl.Float64,
        "returning": pl.Int64,  # their authors who are in one of the camps
        "crossed": pl.Int64,  # those of them who posted on the other camp's side
        "expected": pl.Float64,  # how many would have, were authors shuffled
        "camp": pl.String,
        "rival_camp": pl.String,
        "denial": pl.Float64,
        "rival_denial": pl.Float64,
    },
    order=("topic", "rival"),
    source=End(TOPIC, "topic"),
    target=End(TOPIC, "rival"),
    by_run=True,
)

TURNS = Edge(
    name="TURNS",
    columns={
        "topic": pl.String,  # the last before the turn to denial
        "rival": pl.String,  # the first after it
        "time": TIME,  # of the tweet with which it begins
        "score": pl.Float64,
        "z": pl.Float64,
        "denial": pl.Float64,
        "rival_denial": pl.Float64,
    },
    order=("topic", "rival"),
    source=End(TOPIC, "topic"),
    target=End(TOPIC, "rival"),
    by_run=True,
)

SUBJECT = Node(
    name="Subject",
    columns={
        "id": pl.String,
        "level": pl.Int64,  # the run's topics are level 0; coarser levels are above it, and the finer is −1
        "rank": pl.Int64,
        "alpha": pl.Float64,  # where the level's plateau begins
        "label": pl.String,
        "tweets": pl.Int64,
        "words": WORDS,
    },
    order=("level", "rank"),
    by_slot=True,
    by_run=True,
)

WITHIN = Edge(
    name="WITHIN",
    columns={"topic": pl.String, "subject": pl.String, "weight": pl.Float64},
    order=("topic", "subject"),
    source=End(TOPIC, "topic"),
    target=End(SUBJECT, "subject"),
    by_slot=True,
    by_run=True,
)

FINER_WITHIN = Edge(
    name="FINER_WITHIN",
    type="WITHIN",
    columns={"subject": pl.String, "topic": pl.String, "weight": pl.Float64},
    order=("subject",),
    source=End(SUBJECT, "subject"),
    target=End(TOPIC, "topic"),
    by_slot=True,
    by_run=True,
)

TABLES: tuple[Table, ...] = (RESEMBLES, RIVALS, TURNS, SUBJECT, WITHIN, FINER_WITHIN)
