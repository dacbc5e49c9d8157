"""Nodes and edges as GraphML or GEXF, the two XML formats that Gephi opens."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl
import polars.selectors as cs

from topictide.core.files import output_file
from topictide.core.tabular import iso_times

NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
TYPES = {pl.Int64: "long", pl.Float64: "double", pl.Boolean: "boolean", pl.String: "string"}
ROWS_AT_ONCE = 20_000


def write_graph(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path) -> None:
    """Write a directed graph in the format of the path's ending. Nodes have `id`, and edges `source` and `target`."""
    lines = ENDINGS[path.suffix.lower()](_plain(nodes), _plain(edges))
    with output_file(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n')
        file.writelines(f"{line}\n" for line in lines)


def _graphml(nodes: pl.DataFrame, edges: pl.DataFrame) -> Iterator[str]:
    kinds = {"node": (nodes, ("id",)), "edge": (edges, ("source", "target"))}
    # Gephi knows a node's label and an edge's weight by these very ids.
    keys = {
        tag: {
            name: name if (tag, name) in (("node", "label"), ("edge", "weight")) else f"{tag}_{name}"
            for name in rows.drop(own).columns
        }
        for tag, (rows, own) in kinds.items()
    }
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for tag, (rows, _) in kinds.items():
        for name, key in keys[tag].items():
            yield f'<key id="{key}" for="{tag}" attr.name="{name}" attr.type="{TYPES[type(rows.schema[name])]}"/>'
    yield '<graph edgedefault="directed">'
    for tag, (rows, own) in kinds.items():
        data = {name: f'<data key="{key}">{{}}</data>' for name, key in keys[tag].items()}
        yield from _elements(rows, f"<{tag}", _attributes(own), ">", data, f"</{tag}>")
    yield "</graph></graphml>"


def _gexf(nodes: pl.DataFrame, edges: pl.DataFrame) -> Iterator[str]:
    """Gephi puts each node and edge on its timeline, from `start` to `end`."""
    kinds = {
        "node": (nodes, ("id", "label", "start", "end")),
        "edge": (edges.with_row_index("id"), ("id", "source", "target", "weight", "start", "end")),
    }
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">'
    yield '<graph defaultedgetype="directed" mode="dynamic" timeformat="dateTime">'
    for tag, (rows, own) in kinds.items():
        yield f'<attributes class="{tag}" mode="static">'
        for name, dtype in rows.drop(own).schema.items():
            yield f'<attribute id="{name}" title="{name}" type="{TYPES[type(dtype)]}"/>'
        yield "</attributes>"
    for tag, (rows, own) in kinds.items():
        values = {name: f'<attvalue for="{name}" value="{{}}"/>' for name in rows.drop(own).columns}
        yield f"<{tag}s>"
        yield from _elements(
            rows, f"<{tag}", _attributes(own), "><attvalues>", values, f"</attvalues></{tag}>"
        )
        yield f"</{tag}s>"
    yield "</graph></gexf>"


ENDINGS = {".graphml": _graphml, ".gexf": _gexf}


def _plain(rows: pl.DataFrame) -> pl.DataFrame:
    """Give every column one of TYPES, with its text escaped."""
    rows = iso_times(rows).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))
    return rows.with_columns(
        cs.integer().cast(pl.Int64),
        cs.float().cast(pl.Float64).fill_nan(None),
        cs.string().str.replace_all(NOT_XML, " ").str.replace_many(ESCAPES),
    )


def _attributes(names: tuple[str, ...]) -> dict[str, str]:
    return {name: f' {name}="{{}}"' for name in names}


def _elements(rows: pl.DataFrame, *parts: str | Mapping[str, str]) -> Iterator[str]:
    """Yield a line for each row, from fixed text and from templates by column. A null leaves its template out."""
    pieces: list[pl.Expr] = []
    for part in parts:
        pieces += (
            [pl.lit(part)]
            if isinstance(part, str)
            else [pl.format(form, name) for name, form in part.items()]
        )
    for some in rows.iter_slices(ROWS_AT_ONCE):
        yield from some.select(pl.concat_str(pieces, ignore_nulls=True)).to_series()
