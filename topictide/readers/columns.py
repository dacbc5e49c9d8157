"""Decide which column of a table holds what, by its name and by its first values."""

import re
from collections.abc import Sequence
from statistics import median_high

from topictide.readers import ids, names, printed
from topictide.readers.collectors import COLLECTORS
from topictide.readers.hints import MissingColumnError, listed, missing
from topictide.readers.layout import Layout
from topictide.readers.names import NAMES, key, words
from topictide.readers.options import MAX_KEPT_COLUMNS, ReadOptions
from topictide.readers.raw import COUNTS
from topictide.readers.sample import SAMPLE_ROWS, Sample
from topictide.readers.time_columns import no_time, time_roles
from topictide.readers.times import looks_like_time

HEADER_ROWS = 50
_NO_NAME = re.compile(r"^\d{10,}$|https?://|@\w+ .* ")
"""An id, seconds since 1970 or a post, and so no column's name."""
_PLAIN_ROLES = list(NAMES)[list(NAMES).index("lang") :]


def choose(sample: Sample, options: ReadOptions, *, sparse: bool = False) -> Layout:
    """Give each role its columns, of which the first with a value counts.

    A `sparse` table is made of JSON records, which may each lack a field or name it otherwise.
    """

    def named(name: str, flag: str) -> str:
        found = [name] if name in sample.header else sample.present(key(name))
        if found or (sparse and flag not in ("time", "text")):
            return next(iter(found), name)
        raise MissingColumnError(f"has no column {name!r}. {listed(sample.header)}\nName one with --{flag}.")

    given = {role: named(name, role) for role, name in options.named.items()}
    if "author" in given and given["author"] not in _user_ids(sample):
        given["author_name"] = given.pop("author")
    signed = (name for name, one in COLLECTORS.items() if all(map(sample.present, one.signature)))
    collector = next(signed, None)
    if collector and not given.keys().isdisjoint(COLLECTORS[collector].roles):
        collector = None
    fixed = COLLECTORS[collector].roles if collector else {}

    found = {role: sample.present(NAMES[role]) for role in _PLAIN_ROLES}
    found |= {"id": _ids(sample), "author": _user_ids(sample), "author_name": _handles(sample)}
    found |= {role: [name for name in found[role] if _is_count(sample, name)] for role in COUNTS}
    if "author_name" in given:
        found["author"] = []
    found = {role: [name for name in own if name not in given.values()] for role, own in found.items()}
    found |= {"text": [given["text"]]} if "text" in given else _texts(sample, found, given)
    found |= {role: [name] for role, name in given.items()}
    twitter = _is_twitters(sample, found)
    if "time" not in fixed:
        taken = {own[0] for own in found.values() if own}
        times = time_roles(sample, given.get("time"), taken, twitter=twitter)
        if not times and not (twitter and found["id"]):
            raise MissingColumnError(no_time(sample))
        found |= times
    found |= {role: sample.present(name or "") for role, name in fixed.items()}

    roles = {role: own if sparse else own[:1] for role, own in found.items()}
    inside = printed.paths(sample)
    for role in NAMES.keys() - given.keys() - ({"author"} if "author_name" in given else set()):
        roles[role] = [*filter(inside, NAMES[role].split()), *roles.get(role, ())]
    if "text" not in given:
        fuller = ([name] if inside(name) else sample.present(name) for name in names.FULLER_TEXTS.split())
        roles["fuller"] = [name for own in fuller for name in own]
    roles = {role: own for role, own in roles.items() if own}
    kept, notes = _kept(sample, roles)
    return Layout(
        collector,
        roles,
        {name: named(name, "keep") for name in options.kept} if options.keep else kept,
        tuple(sample.header),
        twitter=twitter,
        ids_repeat="id" in roles and _repeats(sample, roles["id"][0]),
        zone=None if "zone" in roles or sample.is_zoned(roles.get("time", [""])[0]) else options.tz,
        notes=() if options.keep else notes,
        fault=None if "time" in roles else no_time(sample),
    )


def _ids(sample: Sample) -> list[str]:
    """A column whose values repeat names something else, such as the post that comments are under."""
    return sorted(sample.present(NAMES["id"]), key=lambda name: _repeats(sample, name))


def _repeats(sample: Sample, name: str) -> bool:
    if name not in sample.cells or sample.mostly(name, ids.FLOAT):
        return False
    texts = sample.present(f"{NAMES['text']} {NAMES['title']}") or [max(sample.header, key=sample.length)]
    pairs = {
        pair
        for pair in zip(sample.cells[name], sample.cells[texts[0]], strict=True)
        if pair[0] not in ids.MISSING
    }
    return len(pairs) - len(dict(pairs)) >= max(2, len(pairs) / 10)


def _own(sample: Sample, pattern: re.Pattern[str] | None = None) -> list[str]:
    """List the columns about the row's own post, or those of them that match a pattern."""
    own = (name for name in sample.header if not names.ELSEWHERE.search(words(name)))
    return [name for name in own if not pattern or pattern.search(words(name))]


def _user_ids(sample: Sample) -> list[str]:
    # `export tweets`, for one, has the id under "author" and the handle under "author_name".
    numbered = [name for name in sample.present("author") if sample.mostly(name, r"\d{7,}$|did:")]
    return (
        sample.present(NAMES["author"])
        or _own(sample, names.USER_ID)[:1]
        or (numbered if sample.present("author_name") else [])
    )


def _handles(sample: Sample) -> list[str]:
    def looks_like_handles(name: str) -> bool:
        values = sample.values(name)
        marked = sum(bool(re.search(r"[^\W\d].*[\d_]", value)) for value in values)
        is_code = len(set(map(len, values))) == 1 or names.ID.search(words(name))
        return sample.mostly(name, r"@[\w.@-]+$") or (
            sample.mostly(name, r"[^\W\d][\w.-]{2,29}$")
            and not is_code
            and marked > len(values) / 4
            and len(set(values)) > max(4, len(values) / 5)
        )

    personal = [name for name in _own(sample, names.NAME) if names.PERSON.search(words(name))]
    return (
        [name for name in sample.present(NAMES["author_name"]) if name not in _user_ids(sample)]
        or _own(sample, names.HANDLE)[:1]
        or personal[:1]
        or sample.present("name nombre nome nom имя 名前")
        or [name for name in _own(sample) if name and not _user_ids(sample) and looks_like_handles(name)][:1]
    )


def _is_count(sample: Sample, name: str) -> bool:
    return not sample.values(name) or sample.mostly(name, r"-?\d")


def _texts(sample: Sample, found: dict[str, list[str]], given: dict[str, str]) -> dict[str, list[str]]:
    """Find the text, and a title that belongs with it."""
    taken = {*given.values(), *(own[0] for own in found.values() if own)}
    free = [name for name in _own(sample) if name not in taken]
    bodies = [name for name in sample.present(NAMES["text"]) if name not in given.values()]
    bodies.sort(key=lambda name: bool(sample.values(name)) and not sample.length(name))
    titles = [name for name in sample.present(NAMES["title"]) if name in free]
    if not bodies or (sample.values(bodies[0]) and not sample.length(bodies[0])):
        prose = [name for name in free if not names.PERSON.search(words(name)) and name not in titles]
        prose = sorted(filter(sample.length, prose), key=sample.length, reverse=True)
        # A name such as content_type only counts if its values are among the longest.
        long = [name for name in prose if sample.length(name) > max(1, sample.length(prose[0]) / 3)]
        likely = [
            name for pattern in (names.TEXT, names.SUMMARY) for name in long if pattern.search(words(name))
        ]
        if not likely and not titles and prose:
            sizes = [*map(sample.length, prose), 0]
            likely = prose[:1] if sizes[0] >= max(3, 2 * sizes[1]) else []
        bodies = likely[:1] or bodies
        if not bodies and not titles:
            raise MissingColumnError(missing("text", sample.header, prose))
    if not bodies:
        return {"text": titles}
    # A title that many rows share is that of their thread or video.
    own = [value for value in sample.values(titles[0]) if value != "Comment"] if titles else []
    is_shared = len(set(own)) <= len(own) / 2 and len(own) > 1
    is_label = bool(own) and sample.length(titles[0]) <= 1 and key(titles[0]) == "subject"
    return {"text": bodies, "title": [] if is_shared or is_label else titles[:1]}


def _is_twitters(sample: Sample, found: dict[str, list[str]]) -> bool:
    """Other platforms' ids look like Twitter's, and hold other times."""
    marks = (names.TWITTER.search(words(name)) for role in ("id", "text") for name in found[role][:1])
    return any(marks) or any(sample.mostly(name, ids.TWITTER_LINK) for name in sample.header)


def _kept(sample: Sample, roles: dict[str, list[str]]) -> tuple[dict[str, str], tuple[str, ...]]:
    """Keep the other columns, apart from whole objects and other people's words, which no erasure would reach."""
    used = {name for role, own in roles.items() if role not in COUNTS for name in own}
    used |= {own[0] for role, own in roles.items() if own[0] == role}
    others = [name for name in sample.header if key(name) and name not in used]
    kept = [
        name
        for name in others
        if not sample.mostly(name, r"""\[?\{\s*['"]""")
        and not (names.OTHERS_WORDS.search(words(name)) and not _is_count(sample, name))
    ][:MAX_KEPT_COLUMNS]
    left = [name for name in others if name not in kept and sample.values(name)]
    more = f" and {len(left) - 5} more" if len(left) > 5 else ""
    note = (
        f"These columns are not kept: {', '.join(left[:5])}{more}. The limit is {MAX_KEPT_COLUMNS}, without "
        "nested objects or other posts. --keep chooses others."
    )
    return {name: name for name in kept}, (note,) if left else ()


def _likeliest_header(rows: Sequence[Sequence[str]]) -> int:
    """Return the first row that is as full as most, and so is no title."""
    # pandas and R give no name to a first column of row numbers.
    filled = [sum(bool(cell.strip()) for cell in row[1:]) + any(map(str.strip, row)) for row in rows]
    if not any(filled):
        raise MissingColumnError("has no header.\nAdd a first line such as id,time,author,text.")
    usual = median_high(count for count in filled if count)
    return next(index for index, count in enumerate(filled) if count >= usual)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, Layout]:
    """Find the header among a table's first rows, below any title."""

    def layout(index: int) -> Layout:
        if any(looks_like_time(name) or _NO_NAME.search(name) for name in rows[index]):
            raise MissingColumnError(
                f"has no header. {listed(rows[index])}\nAdd a first line that names them, such as id,time,author,text."
            )
        return choose(Sample(rows[index], rows[index + 1 :][:SAMPLE_ROWS], options), options)

    likeliest, failures = _likeliest_header(rows[:HEADER_ROWS]), []
    named = [
        at for at, row in enumerate(rows[:HEADER_ROWS]) if len(row) > 1 and names.names_text(row, timed=True)
    ]
    for index in dict.fromkeys([*named[:1], likeliest]):
        try:
            return index, layout(index)
        except MissingColumnError as error:
            failures.append(error)
    raise failures[0]
