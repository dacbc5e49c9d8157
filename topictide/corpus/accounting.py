"""Reading the user's files, and accounting for every record in them."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.files import needing_room
from topictide.core.own_files import rejected_path
from topictide.core.progress import log, progress
from topictide.core.threads import threads
from topictide.core.workers import Workers
from topictide.corpus.redaction import redacted
from topictide.corpus.suppression import Suppression
from topictide.readers import Batch, ReadOptions, Source, expand, pieces
from topictide.readers.batch import KINDS, Kind
from topictide.readers.identity import FileIds
from topictide.readers.reading import is_table
from topictide.readers.survey import Survey

FEW_PIECES = 8


@dataclass
class Account:
    """What became of one file's records."""

    name: str
    argument: int | None
    """Which of the user's arguments brought the file. The newest lines of a followed file have none, and
    need not hold posts."""
    counts: Counter[str] = field(default_factory=Counter)
    columns: dict[str, str] = field(default_factory=dict)
    kept: dict[str, Kind] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    digest: str = ""
    reasons: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int] = field(default_factory=dict)
    rejected_file: Path | None = None
    survey: Survey = field(default_factory=Survey)

    @property
    def posts(self) -> int:
        return self.counts["accepted"] + self.counts["suppressed"]

    @property
    def read(self) -> int:
        return self.posts + self.counts["rejected"] + self.counts["ignored"]

    @property
    def reading(self) -> str:
        """How the file was read, in one line."""
        roles = [f"{role}: {column}" for role, column in self.columns.items()]
        return ", ".join([*roles, *([f"kept: {' '.join(self.kept)}"] if self.kept else [])])

    def enter(self, batch: Batch, accepted: int) -> None:
        self.counts.update(
            accepted=accepted,
            suppressed=batch.tweets.height - accepted,
            rejected=batch.rejected.height,
            ignored=batch.ignored,
            authored=batch.tweets["author"].count(),
        )
        self.survey.add(batch.survey or Survey())
        self.columns |= batch.columns
        self.kept = widest(self.kept, batch.kept)
        self.notes |= dict.fromkeys(batch.notes)
        self.digest = digest([self.digest, digest(batch.tweets.select("id"))])
        for line, reason in batch.rejected.select("line", "reason").iter_rows():
            self.reasons[reason] += 1
            self.first_lines.setdefault(reason, line)

    def keep_rejected(self, rejected: pl.DataFrame, folder: Path) -> None:
        mode = "ab" if self.rejected_file else "wb"
        self.rejected_file = rejected_path(folder, self.name)
        with needing_room(self.rejected_file):
            self.rejected_file.parent.mkdir(parents=True, exist_ok=True)
            with self.rejected_file.open(mode) as file:
                file.write(rejected.write_ndjson().encode())

    def settle(self) -> None:
        """Tell the user what they should know of the file, and fail if most of it is unreadable."""
        for note in self.notes:
            log.warning("%s: %s", self.name, note)
        if replaced := self.counts["replaced"]:
            log.warning("%s: its texts have %s bad bytes, replaced by U+FFFD.", self.name, f"{replaced:,}")
        if rejected := self.counts["rejected"]:
            reason = self.reasons.most_common(1)[0][0]
            message = (
                f"{self.name}: rejected {rejected:,} of {self.read:,} records. "
                f"At line {self.first_lines[reason]}, {reason}."
            )
            where = f"\nAll are listed in {self.rejected_file}." if self.rejected_file else ""
            if rejected > self.posts and self.argument is not None:
                raise TopictideError(
                    f"{message}{where}\nNothing was stored. Mend the file, or name its columns with --time and --text."
                )
            log.warning("%s%s", message, where)


def widest(one: Mapping[str, Kind], other: Mapping[str, Kind]) -> dict[str, Kind]:
    """Give each kept column the kind that takes in its values on both sides."""
    return {**one} | {name: max(kind, one.get(name, kind), key=KINDS.index) for name, kind in other.items()}


def find_files(sources: Sequence[Any]) -> list[tuple[Account, Source]]:
    """Open an account for each file that the user's arguments name."""
    if not sources:
        raise TopictideError("There is nothing to read.\nName at least one file.")
    return [
        (Account(file.name, place), file) for place, source in enumerate(sources) for file in expand([source])
    ]


def _say_how_read(accounts: Sequence[Account]) -> None:
    """Print one line for all the files that were read alike."""
    alike = defaultdict(list)
    for account in accounts:
        alike[account.reading].append(account)
    for reading, own in alike.items():
        name = own[0].name + (f" and {len(own) - 1:,} more" if len(own) > 1 else "")
        log.info("Read %s with %s.", name, reading)
        if not any(account.counts["authored"] for account in own):
            log.warning("Found no authors in %s. If a column holds them, name it with --author.", name)


def read_all(
    files: Sequence[tuple[Account, Source]],
    options: ReadOptions,
    take: Callable[[pl.DataFrame], None],
    *,
    workers: Workers,
    suppression: Suppression,
    rejected_in: Path | None,
    take_back: Callable[[], None] | None = None,
) -> list[Account]:
    """Hand every tweet of the files to `take`, and return their accounts.

    Where all that was taken can be taken back, files that begin plainly are read in one pass, on trust.
    """
    owners: deque[tuple[Account, FileIds]] = deque()
    fresh = [account for account, file in files if not (file.ids and file.ids.mark)]
    trusting = take_back is not None and not any(file.ids for _, file in files)

    def tasks() -> Iterator[Callable[[], Batch]]:
        for account, file in files:
            ids = file.ids or FileIds()
            for piece in pieces(file, options, trusting=trusting):
                owners.append((account, ids))
                yield piece

    with progress("Reading", "tweets") as advance, threads(workers.jobs) as pool:
        taken = pool.submit(lambda: None)
        tables = all(is_table(file) for _, file in files)
        for batch in workers.map_in_threads(tasks()) if tables else workers.map(tasks(), few=FEW_PIECES):
            account, ids = owners.popleft()
            tweets = redacted(suppression.admitted(ids.settle(batch.tweets)), suppression)
            if options.replace_bad_bytes:
                account.counts["replaced"] += int(batch.tweets["text"].str.count_matches("\ufffd").sum())
            account.enter(batch, tweets.height)
            if batch.rejected.height and rejected_in:
                account.keep_rejected(batch.rejected, rejected_in)
            # One batch is taken while the next is read.
            taken.result()
            taken = pool.submit(take, tweets)
            advance(tweets.height)
        taken.result()
    accounts = [account for account, _ in files]
    if take_back and not all(account.survey.is_plain for account in accounts):
        take_back()
        for account in accounts:
            if account.rejected_file:
                account.rejected_file.unlink(missing_ok=True)
        again = [(Account(account.name, account.argument), file) for account, file in files]
        return read_all(
            again, options, take, workers=workers, suppression=suppression, rejected_in=rejected_in
        )
    _say_how_read([account for account in fresh if account.posts])
    for account in accounts:
        account.settle()
    for argument, brought in groupby(accounts, key=lambda account: account.argument):
        own = list(brought)
        if argument is not None and not any(account.posts for account in own):
            name = own[0].name if len(own) == 1 else f"The folder of {own[0].name}"
            others = sum(account.read for account in own)
            detail = f", only {others:,} notices or other records" if others else ""
            raise TopictideError(
                f"{name} holds no posts{detail}.\nNothing was stored. Check that it is the right file."
            )
    return accounts
