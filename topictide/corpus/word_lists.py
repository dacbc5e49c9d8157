"""The word lists in a workspace's folder, which may have been the user's before it was a workspace."""

import logging
from collections.abc import Iterable
from pathlib import Path

from topictide.core.errors import TopictideError
from topictide.core.files import replacing
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.words import Lexicon
from topictide.words.lexicon import TEMPLATES


def adopt_word_lists(folder: Path) -> Lexicon:
    """Read the lists that will shape the stored words from now on, and say which have entries."""
    lexicon = Lexicon.load(folder)
    sizes = {
        "terms.txt": len(lexicon.terms),
        "synonyms.txt": len(lexicon.synonyms),
        "stopwords.txt": len(lexicon.stop_words) + len(lexicon.kept_words),
    }
    for name, size in sizes.items():
        if size:
            log.log(
                logging.INFO if _began_as_template(folder / name) else logging.WARNING,
                "Using the word list %s, with %s. To do without it, move it and run `topictide rebuild`.",
                folder / name,
                "1 entry" if size == 1 else f"{size:,} entries",
            )
    return lexicon


def add_terms(folder: Path, terms: Iterable[str]) -> None:
    """Add to the list of terms, unless the file of that name is the user's own."""
    if _began_as_template(path := folder / "terms.txt"):
        with path.open("a", encoding="utf-8") as file:
            file.writelines(f"{term}\n" for term in terms)


def refuse_other_word_lists(source: Stores, target: Stores) -> None:
    """Refuse a copy that would overwrite a list which the target's stored words do not come from."""
    if target.exists and Lexicon.load(target.folder) == Lexicon.stored(target):
        return
    for name in TEMPLATES:
        new, old = source.folder / name, target.folder / name
        if new.exists() and old.exists() and old.read_bytes() != new.read_bytes() and not _is_blank(old):
            raise TopictideError(
                f"{old} differs from {new}, which would replace it.\n"
                "Name a new folder, or give --replace to discard it."
            )


def copy_word_lists(source: Stores, target: Stores) -> None:
    for name in TEMPLATES:
        if (source.folder / name).exists():
            with replacing(target.folder / name) as path:
                path.write_bytes((source.folder / name).read_bytes())


def _began_as_template(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(TEMPLATES[path.name].partition("\n")[0].encode())


def _is_blank(path: Path) -> bool:
    return _began_as_template(path) and all(line.startswith(b"# ") for line in path.read_bytes().splitlines())
