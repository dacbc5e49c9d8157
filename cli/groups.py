"""Sets of options that several commands take whole, declared once."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def _option(kind: Any, metavar: str | None, help: str, *flags: str) -> Any:
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=help)]


READING = {
    "slot": _option(
        str, "WIDTH", "The slot width, such as 30m, 1h, 1d, 1w or 1mo. Chosen from the data by default."
    ),
    "tz": _option(str, "ZONE", "What a time without a zone means, and where days begin. UTC by default."),
    "lang": _option(str, "CODE", "The language of every tweet. Decided for each one by default."),
    "encoding": _option(str, "NAME", "The files' encoding, such as cp932 or cp1252. UTF-8 by default."),
    "replace_bad_bytes": _option(
        bool, None, "Replace and count bytes that fit no character.", "--replace-bad-bytes"
    ),
    "date_order": _option(
        str, "dmy|mdy|ymd", "How to read a date such as 01/02/2024, where the file leaves it open."
    ),
    "id": _option(str, "COLUMN", "The column of ids."),
    "time": _option(str, "COLUMN", "The column of times."),
    "author": _option(str, "COLUMN", "The column of authors."),
    "text": _option(str, "COLUMN", "The column of texts."),
    "keep": _option(list[str], "COLUMN", "A column to keep on each tweet. May be repeated."),
}

NGRAMS = {
    "around": _option(
        list[str], "WORD", "Of Google Books n-grams, keep only those with this word. May be repeated."
    )
}

FINDING = {
    "method": _option(str, "NAME", "walk (the default), nmf, embedding, multislice or lda."),
    "preset": _option(str, "paper", "Use the settings of the method's source paper."),
    "seed": _option(int, "N", "The seed of all that is random. 0 by default."),
    "topics": _option(int, "N", "How many topics to look for. The data decide by default."),
    "alpha": _option(float, "X", "The weight of the random walk: the larger, the fewer topics."),
    "copies": _option(bool, None, "Let retweets and repeated texts count in full.", "--copies"),
    "level": _option(int, "N", "-1 for finer topics, or 1 and more for coarser ones. For the walk."),
    "resolution": _option(float, "X", "For multislice: the larger, the more topics."),
    "coupling": _option(float, "X", "For multislice: how strongly slots are tied together."),
    "stability": _option(int, "N", "Say how often each topic comes back under N other seeds."),
    "thesaurus": _option(str, "FILE", "A SKOS thesaurus whose concepts to find in the text."),
    "units": _option(
        str,
        "KIND",
        "What topics are made of: mixed (the default with a thesaurus), concepts, leaves, broaders or words.",
    ),
    "model": _option(str, "NAME", "A sentence-transformers model or folder, for --method embedding."),
}

FILTERS = {
    "since": _option(str, "TIME", "Leave out tweets before this time."),
    "until": _option(str, "TIME", "Leave out tweets from this time on."),
    "matching": _option(list[str], "WORD", "Only tweets that hold this word or phrase. May be repeated."),
    "exclude_authors": _option(
        list[str], "AUTHORS", "Ids or handles to leave out, with commas. May be repeated."
    ),
}
LANGUAGES = {"lang": _option(list[str], "CODE", "Only tweets in this language. May be repeated.")}


def with_options(*groups: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Give a command these options. Those that the user sets arrive in its `**options`."""
    shared = {name: annotation for group in groups for name, annotation in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def given_only(**values: Any) -> None:
            command(
                **{name: value for name, value in values.items() if name not in shared or value is not None}
            )

        own = [
            item
            for item in inspect.signature(command).parameters.values()
            if item.kind is not item.VAR_KEYWORD
        ]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in shared.items()
        ]
        vars(given_only)["__signature__"] = inspect.Signature([*own, *added])
        given_only.__annotations__ = {item.name: item.annotation for item in (*own, *added)}
        return given_only

    return decorate
