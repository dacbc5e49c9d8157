"""Fits in the graph, linked to their words or lineage."""

from dataclasses import asdict

import msgspec
import polars as pl

from graphstore.catalog.tables import RUNS
from graphstore.schema.spread import FITS_LINEAGE, FITS_STORY, FITS_WORD, LINEAGE_FIT, STORY_FIT, WORD_FIT
from graphstore.store import Part
from topictide.core.digests import digest
from topictide.core.runs import consistent, parse_id
from topictide.core.stores import Stores
from topictide.studies.spread.results import Fit


def store_fit(workspace: Stores, fit: Fit) -> None:
    """Store a fit, in place of any earlier one of the same subject with the same settings."""
    subject, settings = fit.row["subject"], asdict(fit.settings)
    if fit.row["kind"] == "lineage":
        nodes, edges, run, targets = LINEAGE_FIT, FITS_LINEAGE, parse_id(subject)[0], [subject]
    elif fit.row["kind"] == "story":
        nodes, edges, run, targets = STORY_FIT, FITS_STORY, parse_id(subject)[0], [subject]
    else:
        nodes, edges, run, targets = WORD_FIT, FITS_WORD, None, list(fit.counts.words)
    id = digest([subject, settings])[:16]
    row = {**fit.row, "id": id, "settings": msgspec.json.encode(settings).decode()}
    new = {
        nodes: pl.DataFrame([{name: row[name] for name in nodes.columns}]),
        edges: pl.DataFrame({"fit": id, edges.target.column: targets}),
    }
    rows = {}
    for table, own in new.items():
        others = workspace.store.read(table, run=run).filter(pl.col(table.order[0]) != id)
        rows[table] = table.conform(pl.concat([others, table.conform(own)]))
    workspace.store.write([Part(rows, run=run)])


@consistent
def stored_fits(workspace: Stores) -> pl.DataFrame:
    """Return the fits that `spread` has stored, of words and of every run's stories and lineages.

    >>> fits = workspace.stored_fits().select("subject", "verdict")
    """
    runs = [row["run"] for row in workspace.catalog.rows(RUNS)]
    of_runs = [workspace.store.read(table, run=run) for run in runs for table in (STORY_FIT, LINEAGE_FIT)]
    return pl.concat([workspace.store.read(WORD_FIT), *of_runs]).sort("subject", "start", "id")
