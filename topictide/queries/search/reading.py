"""What each term of a query means in a workspace."""

import operator
import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from topictide.concepts.lookup import find_concept
from topictide.core.errors import TopictideError
from topictide.core.runs import is_story, parse_id
from topictide.core.stores import Stores
from topictide.queries.search.syntax import parse
from topictide.queries.search.terms import LETTER, Among, Filter, Phrase, Query, Word
from topictide.queries.stories import story_row, tweet_stories
from topictide.queries.tweets import find_kept, kept_columns
from topictide.words import Lexicon, language_code, plain
from topictide.words.cleaning import folded
from topictide.words.query import inflections, plain_predicate
from topictide.words.spelling import UNSPACED

LONGEST_TERM = 1000
_LETTER = re.compile(LETTER)
_NO_LETTER = rf"[\W{UNSPACED}]"
_FLAG = "[\U0001f1e6-\U0001f1ff]"
_COMPARISON = re.compile(r"([<>]=?)(-?[0-9]+(?:\.[0-9]+)?)")
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FIELDS = ("from", "lang", "since", "until", "story", "concept")


def read_query(workspace: Stores, text: str, run: str | None = None) -> Query:
    """Read what a user types. If a `run` has a thesaurus, its labels stand for their concepts."""
    text = re.sub(r"[\x00-\x1f\x7f]", " ", text.encode(errors="replace").decode()).strip()
    if not text:
        raise TopictideError("The query is empty.\nGive a word, or a phrase in quotes.")
    reader = _Reader(workspace, run)
    return reader.whole(text) or parse(text, reader.term)


@dataclass
class _Reader:
    workspace: Stores
    run: str | None

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.stored(self.workspace)

    def whole(self, text: str) -> Query | None:
        """A label or a listed term needs no quotes, though it may hold spaces, commas and brackets."""
        if text[0] in '"“#@$' or " OR " in text:
            return None
        listed = (*self.lexicon.terms, *(word for pair in self.lexicon.synonyms for word in pair))
        concept = None if text[0] == "-" else self._concept(text)
        return concept or (self._text(text, False) if plain(text) in listed else None)

    def term(self, field: str, value: str, quoted: bool) -> Query:
        if not field:
            concept = None if quoted or value[0] in "#@$" else self._concept(value)
            return concept or self._text(value, quoted)
        match field.lower():
            case "from":
                name = value.removeprefix("@").lower()
                named = pl.col("author_name").str.to_lowercase().is_in([name, "@" + name])
                return Filter(f'by the author "{value}"', (pl.col("author") == value) | named)
            case "lang":
                if not (lang := "und" if value.lower() == "und" else language_code(value)):
                    raise TopictideError(
                        f"{value!r} is no language's code.\nWrite lang:en or lang:ja, for example."
                    )
                return Filter(f"in the language {lang}", pl.col("lang") == lang)
            case "since" | "until":
                return self._time(field.lower(), value)
            case "story":
                if not is_story(value):
                    raise TopictideError(
                        f"{value!r} is not the id of a story.\n`topictide stories` lists them."
                    )
                label = story_row(self.workspace, value)["label"][0]
                tweets = tweet_stories(self.workspace, parse_id(value)[0], [value]).select("slot", id="tweet")
                return Among(f'in the story "{label}"', tweets)
            case "concept":
                if concept := self._concept(value, unmentioned=True):
                    return concept
                raise TopictideError(
                    f"No concept has the label {value!r}.\n"
                    "Choose a run with a thesaurus. `topictide coverage` lists its commonest concepts."
                )
        return self._column(field, value)

    def _text(self, typed: str, quoted: bool) -> Query:
        text = " ".join(folded(pl.Series([typed]))[0].split())
        if not text or len(text) > LONGEST_TERM:
            raise TopictideError(
                f"{typed[:40]!r} cannot be searched for.\nGive from 1 to {LONGEST_TERM:,} visible characters."
            )
        opening = not quoted and len(text) > 1 and text.endswith("*")
        text = text[:-1] if opening else text
        pattern = r"\s+".join(map(pl.escape_regex, text.split(" ")))
        before = f"(?:^|{_NO_LETTER})" if _LETTER.match(text) else ""
        after = f"(?:$|{_NO_LETTER})" if _LETTER.match(text[-1]) and not opening else ""
        kind: type[Phrase] = Phrase
        if opening:
            reading = f'a word that starts with "{text}"'
        elif quoted:
            reading = f'the exact phrase "{text}"'
        elif re.fullmatch(r"#\w.*", text):
            reading, after = f"the hashtag {text}", r"(?:$|\W)"
        elif re.fullmatch(r"\$[a-z]\w*", text):
            reading = f"the cashtag {text}"
        elif re.fullmatch(r"@\w.*", text):
            kind, reading, before = Word, f"a mention of {text}", "(?:^|[^a-z0-9])"
        else:
            kind, reading = Word, self._word_reading(text, spaced=bool(before or after))
            # A flag is two letters, which must not come from two neighbouring flags.
            before = f"(?:^|[^{_FLAG}])(?:{_FLAG}{{2}})*" if re.match(_FLAG, text) else before
        return kind(reading, text, before, pattern, after, self.lexicon)

    def _word_reading(self, text: str, *, spaced: bool) -> str:
        forms = inflections(text, self.lexicon)
        reading = f'the word "{text}"' if spaced else f'the characters "{text}"'
        if (spaced and text.isalpha()) or plain_predicate(text):
            reading += " in any inflection"
        if groups := sorted(forms & {word for _, word in self.lexicon.synonyms}):
            reading += f', with the synonyms of "{groups[0]}"'
        return reading

    def _concept(self, label: str, *, unmentioned: bool = False) -> Query | None:
        concept = find_concept(self.workspace, label, self.run) if self.run else None
        if not concept or (concept.mentions.is_empty() and not unmentioned):
            return None
        how = "by any of its labels" if concept.direct else "by its narrower concepts"
        return Among(f'the concept "{concept.name}" {how}', concept.mentions.rename({"tweet": "id"}), concept)

    def _time(self, field: str, value: str) -> Query:
        calendar = self.workspace.calendar
        # Twitter joins the date, the time and the zone with underscores.
        time = calendar.time(value.replace("_UTC", "Z").replace("_", " "))
        shown = f"{pl.Series([time]).dt.convert_time_zone(calendar.tz)[0]:%Y-%m-%d %H:%M:%S} {calendar.tz}"
        if field == "since":
            return Filter(f"from {shown} on", pl.col("time") >= time)
        return Filter(f"before {shown}", pl.col("time") < time)

    def _column(self, field: str, value: str) -> Query:
        kept = kept_columns(self.workspace)
        if not (column := find_kept(kept, field)):
            known = ", ".join([*FIELDS, *(own.name for own in kept)])
            raise TopictideError(
                f"{field}: is no operator and no kept column. Those are: {known}.\n"
                f'To find the text itself, put it in quotes: "{field}:{value}".'
            )
        name, cell = column.name, pl.col("value").str.strip_chars()
        number = cell.cast(pl.Float64, strict=False)
        if compared := _COMPARISON.fullmatch(value):
            sign, bound = compared.groups()
            return Filter(f"{name} {sign} {bound}", _SIGNS[sign](number, float(bound)), name)
        test = cell.fill_null("").str.to_lowercase() == value.strip().lower()
        if re.fullmatch(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?", value):
            test |= number == float(value)
        return Filter(f'{name} is "{value}"', test, name)
