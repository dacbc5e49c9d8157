"""Epidemics fitted to bursts. The fit of a story or lineage is kept with its run, and goes when the run changes."""

import polars as pl
from polars._typing import PolarsDataType

from graphstore.schema.corpus import WORD
from graphstore.schema.stories import STORY
from graphstore.schema.tables import TIME, Edge, End, Node
from graphstore.schema.topics import LINEAGE

ESTIMATES = ("beta", "gamma", "r0", "growth", "s0", "i0", "background", "peak", "height", "final_size")
"""Each is a posterior median, with its 95% interval in the columns that end in `_low` and `_high`."""

FIT_COLUMNS: dict[str, PolarsDataType] = {
    "id": pl.String,
    "subject": pl.String,
    "label": pl.String,
    "verdict": pl.String,
    "reason": pl.String,
    "unit": pl.String,  # of time: β, γ and growth are rates in each
    "reading": pl.String,  # incidence or prevalence
    "window": pl.Float64,  # in units
    "start": TIME,
    "end": TIME,
    "train_until": TIME,
    **{
        name + end: TIME if name == "peak" else pl.Float64
        for name in ESTIMATES
        for end in ("", "_low", "_high")
    },
    "r_hat": pl.Float64,
    "effective_size": pl.Int64,
    "settings": pl.String,  # a JSON object
}

WORD_FIT = Node(name="WordFit", columns=FIT_COLUMNS, order=("id",))

FITS_WORD = Edge(
    name="FITS_WORD",
    type="FITS",
    columns={"fit": pl.String, "word": pl.String},
    order=("fit", "word"),
    source=End(WORD_FIT, "fit"),
    target=End(WORD, "word"),
)

LINEAGE_FIT = Node(name="LineageFit", columns=FIT_COLUMNS, order=("id",), by_run=True)

FITS_LINEAGE = Edge(
    name="FITS_LINEAGE",
    type="FITS",
    columns={"fit": pl.String, "lineage": pl.String},
    order=("fit", "lineage"),
    source=End(LINEAGE_FIT, "fit"),
    target=End(LINEAGE, "lineage"),
    by_run=True,
)

STORY_FIT = Node(name="StoryFit", columns=FIT_COLUMNS, order=("id",), by_run=True)

FITS_STORY = Edge(
    name="FITS_STORY",
    type="FITS",
    columns={"fit": pl.String, "story": pl.String},
    order=("fit", "story"),
    source=End(STORY_FIT, "fit"),
    target=End(STORY, "story"),
    by_run=True,
)

TABLES = (WORD_FIT, FITS_WORD, LINEAGE_FIT, FITS_LINEAGE, STORY_FIT, FITS_STORY)
