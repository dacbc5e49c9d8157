"""What a user can say about a file, and the limits on a record."""

import io
from dataclasses import dataclass
from typing import get_args

from topictide.core.errors import TopictideError
from topictide.core.options import DateOrder
from topictide.core.zones import zone

MAX_RECORD_BYTES = 16 * 2**20
MAX_DOCUMENT_BYTES = 2**30
"""Of one JSON object that holds many posts, such as a chat's export. It is read whole."""
MAX_KEY_CHARACTERS = 1_000
MAX_KEPT_COLUMNS = 40
MAX_TEXT_CHARACTERS = 1_000_000

RECORD_TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES // 2**20} MiB"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file where the file itself does not say."""

    id: str | None = None
    time: str | None = None
    author: str | None = None
    text: str | None = None
    lang: str | None = None
    """The language to assume for every tweet."""
    tz: str = "UTC"
    """The zone of times that state none."""
    encoding: str = "utf-8"
    replace_bad_bytes: bool = False
    date_order: DateOrder | None = None
    """How to read 01/02/03. By default the whole column settles it."""
    keep: tuple[str, ...] = ()
    """The only columns that stay on the tweet; "" for none. By default a table's other columns all do."""

    def __post_init__(self) -> None:
        zone(self.tz)
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise TopictideError(
                f"{self.encoding!r} is not a text encoding.\nGive --encoding one such as cp932 or cp1252."
            ) from None
        if self.date_order not in (None, *get_args(DateOrder)):
            raise TopictideError(f"--date-order is dmy, mdy or ymd, not {self.date_order!r}.")

    @property
    def kept(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.keep)))

    @property
    def named(self) -> dict[str, str]:
        """The columns that the user has named, by role."""
        roles = {"id": self.id, "time": self.time, "author": self.author, "text": self.text}
        return {role: column for role, column in roles.items() if column is not None}
