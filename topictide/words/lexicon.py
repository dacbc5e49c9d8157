"""The user's own terms, synonyms and stop words."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import msgspec

from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.words.spelling import LONGEST_KEY, plain

_COMMA = re.compile("[,，、\t]")
TEMPLATES = {
    "terms.txt": """\
# Names and phrases to keep as one word, exactly as written. One on each line, in any language:
#   bank of england
#   緊急地震速報
""",
    "synonyms.txt": """\
# Words or phrases to count as one. One group on each line, with commas. The first names the group:
#   bitcoin, btc, xbt
#   原発, 原子力発電所
""",
    "stopwords.txt": """\
# Words or phrases to leave out, one on each line. Function words such as "the" are left out already.
# Put ! before one of those to keep it:
#   breaking
#   !who
""",
}
_TEMPLATE_END = (
    "# A line that starts with # and a space is a comment. After editing, run: topictide rebuild\n"
)


@dataclass(frozen=True)
class Lexicon:
    """Entries are put in their stored spelling and sorted, so that equal lists make equal lexicons."""

    terms: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """Pairs of a variant and the word that replaces it."""
    stop_words: tuple[str, ...] = ()
    kept_words: tuple[str, ...] = ()
    """Built-in function words that count as words after all."""

    def __post_init__(self) -> None:
        for name in ("terms", "stop_words", "kept_words"):
            object.__setattr__(self, name, tuple(sorted(set(map(plain, getattr(self, name))) - {""})))
        object.__setattr__(self, "synonyms", _resolve(self.synonyms))

    @property
    def digest(self) -> str:
        """Changes when the entries do, but not with their order or the comments."""
        return hashlib.sha256(json.dumps(astuple(self)).encode()).hexdigest()[:16]

    @classmethod
    def stored(cls, workspace: Stores) -> "Lexicon":
        """Return the word lists as they were when the stored tweets were tokenised."""
        return msgspec.convert(workspace.catalog.fact("lexicon") or {}, cls)

    @classmethod
    def load(cls, folder: str | Path) -> "Lexicon":
        """Read a workspace's three lists. A missing file is an empty list."""
        stops = [line for _, line in read_entries(Path(folder, "stopwords.txt"))]
        return cls(
            terms=tuple(line for _, line in read_entries(Path(folder, "terms.txt"))),
            synonyms=tuple(_synonym_pairs(Path(folder, "synonyms.txt"))),
            stop_words=tuple(line for line in stops if not line.startswith(("!", "！"))),
            kept_words=tuple(line[1:] for line in stops if line.startswith(("!", "！"))),
        )

    @staticmethod
    def write_templates(folder: str | Path) -> None:
        """Write the lists that the folder lacks, with comments and no entries."""
        for name, template in TEMPLATES.items():
            if not (path := Path(folder, name)).exists():
                path.write_text(template + _TEMPLATE_END, encoding="utf-8")


def read_entries(path: Path) -> list[tuple[int, str]]:
    """Return the lines of a list with their numbers, without blanks and comments."""
    if not path.exists():
        return []
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise TopictideError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    except OSError as error:
        raise TopictideError(
            f"Cannot read {path}: {error.strerror}. Make it a readable text file."
        ) from error
    numbered = enumerate(map(str.strip, lines), start=1)
    entries = [(number, line) for number, line in numbered if line and not re.match(r"#(\W|$)", line)]
    for number, line in entries:
        if max(map(len, _COMMA.split(line) if path.stem == "synonyms" else [line])) > LONGEST_KEY:
            raise TopictideError(
                f"Line {number} of {path} has an entry of over {LONGEST_KEY} characters.\n"
                "Put each word or phrase on a line of its own, and commas between synonyms."
            )
    return entries


def _synonym_pairs(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in read_entries(path):
        group = [word for word in _COMMA.split(line) if plain(word)]
        if len(group) < 2:
            raise TopictideError(
                f"Line {number} of {path} names no synonym: {line}\n"
                "Write the word to keep, then its variants, with commas: bitcoin, btc, xbt"
            )
        yield from ((variant, group[0]) for variant in group[1:])


def _resolve(pairs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """Follow chains of synonyms to their end, so that one look-up is enough."""
    replacements: dict[str, str] = {}
    for variant, word in ((plain(variant), plain(word)) for variant, word in pairs):
        if variant != word and replacements.setdefault(variant, word) != word:
            raise TopictideError(
                f"'{variant}' is a synonym of both '{replacements[variant]}' and '{word}'. "
                "Keep it on one line of synonyms.txt."
            )
    resolved = []
    for variant, word in sorted(replacements.items()):
        seen = {variant}
        while word in replacements:
            if word in seen:
                raise TopictideError(
                    f"The synonyms of '{word}' lead back to it. Put them all on one line of synonyms.txt."
                )
            seen.add(word)
            word = replacements[word]
        resolved.append((variant, word))
    return tuple(resolved)
