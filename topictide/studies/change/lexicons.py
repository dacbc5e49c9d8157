"""Lists of words that carry sentiment or emotion: the built-in ones, and the user's own."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.words import NEGATIONS, Lexicon, tokenise

ANY_LANGUAGE = "*"
ENTRY = {"lang": pl.String, "word": pl.String, "valence": pl.Float64, "emotion": pl.String}
HEADING = re.compile(r"(?P<valence>-?[\d.]+)? ?(?P<emotion>[a-z]+)?:(?P<words>.*)", re.DOTALL)
VADER_SCALE = 4
COLUMNS = {
    "word": ("word", "term"),
    "valence": ("valence", "score", "polarity", "sentiment"),
    "emotion": ("emotion",),
    "lang": ("lang", "language"),
}


@cache
def built_in() -> pl.DataFrame:
    """Return one row of ENTRY for each word of each language that has a list."""
    rows = []
    for path in sorted((Path(__file__).parent / "lists").glob("*.txt")):
        for paragraph in path.read_text(encoding="utf-8").split("\n\n"):
            if group := HEADING.match(paragraph):
                valence = float(group["valence"] or 0) or None
                rows += [(path.stem, word, valence, group["emotion"]) for word in group["words"].split()]
    vader = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text(encoding="utf-8")
    for line in vader.splitlines():
        word, rating, *_ = line.split("\t")
        rows.append(("en", word, float(rating) / VADER_SCALE, None))
    return _merged(pl.DataFrame(rows, ENTRY, orient="row"))


def from_file(path: str | Path, lexicon: Lexicon) -> pl.DataFrame:
    """Read the user's CSV file. Valences are scaled so that the strongest is ±1."""
    from topictide.readers.series import read_cells, read_numbers

    name, cells = read_cells(path)
    known = {column.lower(): cells[column] for column in cells.columns}
    found = {role: known[own] for role, names in COLUMNS.items() for own in reversed(names) if own in known}
    if "word" not in found or not found.keys() & {"valence", "emotion"}:
        raise TopictideError(
            f"{name} is not a sentiment lexicon. Its columns are: {', '.join(cells.columns)}.\n"
            "Give it a header with `word`, and `valence` or `emotion` or both. `lang` is optional."
        )
    blank = pl.repeat("", cells.height, eager=True)
    valence = read_numbers(name, found.get("valence", blank))
    if "valence" in found and not valence.count():
        raise TopictideError(
            f"{name} has no numbers in {found['valence'].name!r}.\nUse -1 and 1, for example."
        )
    lang = found.get("lang", blank).str.to_lowercase().replace("", None)
    words = tokenise(found["word"], lang, lexicon)["words"]
    if phrases := (words.list.len() > 1).sum():
        log.warning("%s of the entries in %s are several words, and are left out.", phrases, name)
    entries = pl.DataFrame(
        {
            "lang": lang.fill_null(ANY_LANGUAGE),
            "written": found["word"].str.to_lowercase(),
            "stored": words.list.first().set(words.list.len() != 1, None),
            "valence": valence / (valence.abs().max() or 1),
            "emotion": found.get("emotion", blank).str.to_lowercase().replace("", None),
        }
    )
    return _merged(
        entries.with_columns(word=pl.concat_list("written", "stored")).explode("word").drop_nulls("word")
    )


def _merged(entries: pl.DataFrame) -> pl.DataFrame:
    return (
        entries.filter(~pl.col("word").is_in(NEGATIONS))
        .group_by("lang", "word", maintain_order=True)
        .agg(pl.mean("valence"), emotions=pl.col("emotion").drop_nulls().unique().sort())
    )
