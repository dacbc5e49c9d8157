"""The three layouts of Google's files: version 2, version 3, and the totals of either."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.progress import log

if TYPE_CHECKING:
    from topictide.readers import Source

_YEAR = r"(?:1\d|2[01])\d\d"
OPENINGS = {
    "totals": rf"\s*{_YEAR}(?:,\d+){{3}}(?:\t|\s*$)",
    "version 3": rf"\s*[^\t\n]+\t{_YEAR},\d+,\d+(?:\s|$)",
    "version 2": rf"\s*[^\t\n]+\t{_YEAR}\t\d+\t\d+(?:\r?\n|$)",
}
COUNTS = rf"^({_YEAR})[,\t](\d{{1,18}})(?:,\d+)?[,\t](\d{{1,18}})$"
"""The totals have a count of pages in the middle."""
_TAGS = r"NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\."
TAGGED = rf"_(?:{_TAGS})(?: |$)|(?:^| )_(?:{_TAGS}|START|END|ROOT)_(?: |$)|=>"
"""Rows with parts of speech or dependencies repeat the counts of the plain rows."""
BLOCK_BYTES = 4 * 2**20


def kind(source: Source) -> str | None:
    """Name the layout of a file of n-grams, or return None for any other source."""
    if isinstance(source.content, pl.DataFrame):
        return None
    opening = source.opening().decode("utf-8-sig", "replace")
    return next((name for name, pattern in OPENINGS.items() if re.match(pattern, opening)), None)


def chosen(sources: Sequence[Source], around: Sequence[str] = ()) -> bool:
    """Tell whether these are files of n-grams. They cannot come with posts."""
    others = [source for source in sources if not kind(source)]
    if others and len(others) < len(sources):
        raise TopictideError(
            f"{others[0].name} is not a file of n-grams, but others that you named are.\n"
            "Ingest posts and n-grams into separate workspaces."
        )
    if others and around:
        raise TopictideError(
            f"--around chooses among Google Books n-grams, and {others[0].name} holds none.\n"
            "To choose among posts, ingest them all and use `topictide analyze --matching WORD`."
        )
    return len(others) < len(sources)


def records(source: Source, counts: Counter[str]) -> Iterator[pl.DataFrame]:
    """Yield blocks of `text`, `year`, `matches` and `volumes`, and count what is read, rejected and ignored."""
    from topictide.readers import ReadOptions
    from topictide.readers.blocks import Text

    layout, text, warned = kind(source), Text(source, ReadOptions()), False
    while text.pending or not text.ended:
        text.read_lines(BLOCK_BYTES)
        block = text.take(len(text.pending))
        rows = _parsed(block.data.decode().split("\n"), block.line, layout)
        faulty = pl.col("matches").is_null() | ((pl.col("text") == "") & (layout != "totals"))
        bad, good = rows.filter(faulty), rows.filter(~faulty)
        plain = good.filter(~pl.col("text").str.contains(TAGGED))
        counts.update(read=rows.height, rejected=bad.height, ignored=good.height - plain.height)
        if bad.height and not warned:
            log.warning("Line %s of %s is not in the layout of %s.", bad["line"][0], source.name, layout)
            warned = True
        yield plain.drop("line")


def _parsed(lines: list[str], first: int, layout: str | None) -> pl.DataFrame:
    line = pl.col("whole").str.strip_chars_end()
    parts = (pl.lit("\t") + line.str.strip_chars() if layout == "totals" else line).str.splitn("\t", 2)
    rows = (
        pl.DataFrame({"whole": lines}, {"whole": pl.String})
        .with_row_index("line", first)
        .filter(line != "")
        .select("line", parts.struct.rename_fields(["text", "counts"]).struct.unnest())
    )
    if layout != "version 2":
        rows = rows.with_columns(pl.col("counts").str.split("\t")).explode("counts")
    fields = pl.col("counts").str.extract_groups(COUNTS).struct.rename_fields(["year", "matches", "volumes"])
    return rows.select("line", "text", fields.struct.unnest().cast(pl.Int64))
