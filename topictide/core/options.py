"""Sets of options that several methods and their commands take whole, declared once for both.

An option that is left out or None has its default. Each carries the `Help` that `--help` and `help()` show.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

DateOrder = Literal["dmy", "mdy", "ymd"]
MethodName = Literal["walk", "nmf", "embedding", "multislice", "lda"]
Units = Literal["words", "concepts", "leaves", "broaders", "mixed"]
Preset = Literal["paper"]
Errors = Literal["counts", "gaussian"]
RateUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]
Texts = str | Sequence[str] | None
Time = str | datetime | None
When = str | datetime | float | None


class Help(NamedTuple):
    text: str
    metavar: str | None = None
    flags: str | None = None
    """The command line's spelling, where the keyword does not give it."""


Seed = Annotated[int | None, Help("The seed of all that is random. 0 by default.", "N")]


class FileOptions(TypedDict, total=False):
    time: Annotated[str | None, Help("The column of times.", "COLUMN")]
    tz: Annotated[
        str | None, Help("What a time without a zone means, and where days begin. UTC by default.", "ZONE")
    ]
    date_order: Annotated[
        DateOrder | None, Help("How to read a date such as 01/02/2024, where the file leaves it open.")
    ]
    encoding: Annotated[
        str | None, Help("The files' encoding, such as cp932 or cp1252. UTF-8 by default.", "NAME")
    ]


class SeriesOptions(FileOptions, total=False):
    columns: Annotated[
        Texts, Help("A column of the series to use. May be repeated.", "COLUMN", "--column --columns")
    ]


class PostOptions(FileOptions, total=False):
    text: Annotated[str | None, Help("The column of texts.", "COLUMN")]
    author: Annotated[str | None, Help("The column of authors.", "COLUMN")]
    id: Annotated[str | None, Help("The column of ids.", "COLUMN")]
    keep: Annotated[
        Texts, Help("Keep only this column on each tweet, or '' for none. May be repeated.", "COLUMN")
    ]
    lang: Annotated[str | None, Help("The language of every tweet. Decided for each one by default.", "CODE")]
    replace_bad_bytes: Annotated[bool | None, Help("Replace and count bytes that fit no character.")]
    slot: Annotated[
        str | None,
        Help("The slot width, such as 30m, 1h, 1d, 1w or 1mo. Chosen from the data by default.", "WIDTH"),
    ]


class IngestOptions(PostOptions, total=False):
    around: Annotated[
        Texts, Help("Of Google Books n-grams, keep only those with this word. May be repeated.", "WORD")
    ]


class TopicOptions(TypedDict, total=False):
    method: Annotated[MethodName | None, Help("How to find topics. walk by default.")]
    preset: Annotated[Preset | None, Help("Use the settings of the method's source paper.")]
    seed: Seed
    topics: Annotated[int | None, Help("How many topics to look for. The data decide by default.", "N")]
    stories: Annotated[
        int | None,
        Help("How many stories to make, without redoing the slots. The data decide by default.", "N"),
    ]
    alpha: Annotated[float | None, Help("The weight of the random walk: the larger, the fewer topics.", "X")]
    copies: Annotated[bool | None, Help("Let retweets and repeated texts count in full.")]
    level: Annotated[
        int | None, Help("-1 for finer topics, or 1 and more for coarser ones. For the walk.", "N")
    ]
    resolution: Annotated[float | None, Help("For multislice: the larger, the more topics.", "X")]
    coupling: Annotated[float | None, Help("For multislice: how strongly slots are tied together.", "X")]
    stability: Annotated[int | None, Help("Say how often each topic comes back under N other seeds.", "N")]
    thesaurus: Annotated[
        str | Path | None, Help("A SKOS thesaurus whose concepts to find in the text.", "FILE")
    ]
    units: Annotated[Units | None, Help("What topics are made of. With a thesaurus, mixed by default.")]
    model: Annotated[
        str | Path | None, Help("A sentence-transformers model or folder, for --method embedding.", "NAME")
    ]
    since: Annotated[Time, Help("Leave out tweets before this time.", "TIME")]
    until: Annotated[Time, Help("Leave out tweets from this time on.", "TIME")]
    matching: Annotated[
        Texts, Help("Only tweets that match this query, as in `search`. May be repeated.", "QUERY")
    ]
    exclude_authors: Annotated[
        Texts, Help("Ids or handles to leave out, with commas. May be repeated.", "AUTHORS")
    ]
    exclude_automated: Annotated[bool | None, Help("Leave out the accounts that look automated.")]


class AnalyzeOptions(TopicOptions, total=False):
    lang: Annotated[Texts, Help("Only tweets in this language. May be repeated.", "CODE")]


class RunOptions(PostOptions, TopicOptions, total=False):
    """`lang` is here the language of the tweets, and no filter."""


class SpreadOptions(SeriesOptions, total=False):
    since: Annotated[
        When, Help("Start the fit here. By default it starts a little before the burst.", "TIME")
    ]
    until: Annotated[When, Help("Leave out what comes from this time on.", "TIME")]
    train_until: Annotated[When, Help("Fit what comes before this time, and forecast the rest.", "TIME")]
    window: Annotated[
        str | float | None,
        Help("Count in windows such as 30s, 5m or 1d. Chosen from the burst by default.", "LENGTH"),
    ]
    prevalence: Annotated[
        bool | None,
        Help(
            "Counts are of those now infected, or newly infected. The fit decides by default.",
            flags="--prevalence/--incidence",
        ),
    ]
    population: Annotated[
        float | None, Help("How many could be infected and counted. Estimated by default.", "N")
    ]
    initial: Annotated[float | None, Help("How many are infected one window before the first count.", "N")]
    background: Annotated[
        bool | None,
        Help("Fit a steady background, as by default, or none.", flags="--background/--no-background"),
    ]
    errors: Annotated[Errors | None, Help("The noise: overdispersed counts (the default), or least squares.")]
    stochastic: Annotated[bool | None, Help("Add the band of a stochastic SIR.")]
    unit: Annotated[RateUnit | None, Help("Give rates per this unit of time.")]
    preset: Annotated[Preset | None, Help("Use the moving sum, priors and steps of the source paper.")]
    seed: Seed


def only(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the options that belong to one set."""
    return {name: value for name, value in options.items() if name in kind.__annotations__}


def listed(texts: Texts) -> tuple[str, ...]:
    """Let one text stand for a list of one."""
    return (texts,) if isinstance(texts, str) else tuple(texts or ())
