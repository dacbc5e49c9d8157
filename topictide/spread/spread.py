"""`spread`: fit, compare and forecast the epidemics of hashtags, words, lineages and series."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from topictide.errors import StoreError, TopictideError
from topictide.progress import log
from topictide.spread.results import Spread
from topictide.spread.settings import SpreadSettings
from topictide.spread.storing import store_fit
from topictide.spread.trending import trending

if TYPE_CHECKING:
    from topictide.workspace import Workspace


def spread(
    workspace: Workspace,
    *subjects: str,
    series: Any = None,
    columns: str | Sequence[str] = (),
    time: str | None = None,
    tz: str = "UTC",
    date_order: str | None = None,
    encoding: str = "utf-8",
    store: bool = True,
    **options: Any,
) -> Spread:
    """Fit an SIR epidemic to each subject, or to the strongest burst if none is named.

    A subject is a hashtag, a word or a lineage's id. `series` is a CSV file, a data frame or a list of them,
    read with `columns`, `time`, `tz`, `date_order` and `encoding`; it needs no workspace on disk.
    `options` are the fields of `SpreadSettings`.
    """
    from topictide.spread.fitting import fit_counts
    from topictide.spread.subjects import series_counts, subject_counts

    settings = SpreadSettings(**options)
    sources = [] if series is None else series if isinstance(series, list | tuple) else [series]
    columns = [columns] if isinstance(columns, str) else columns
    if not subjects and not sources:
        subjects = (_strongest(workspace, settings),)
    stamp = workspace.store.stamp() if subjects else None
    counts = [subject_counts(workspace, subject) for subject in subjects]
    for source in sources:
        counts += series_counts(source, columns, time=time, tz=tz, date_order=date_order, encoding=encoding)
    result = Spread(tuple(fit_counts(own, settings) for own in counts))
    if store and subjects:
        with ExitStack() as held:
            try:
                held.enter_context(workspace.writing())
            except StoreError as error:
                log.warning("The fit is not stored. %s", error)
                return result
            if workspace.store.stamp() != stamp:
                log.warning("The fit is not stored, because a run changed meanwhile. Fit it again.")
                return result
            for fit in result.fits[: len(subjects)]:
                store_fit(workspace, fit)
    return result


def _strongest(workspace: Workspace, settings: SpreadSettings) -> str:
    ends = [when for when in (settings.train_until, settings.until) if when is not None]
    since = None if settings.since is None else str(settings.since)
    bursts = trending(workspace, since=since, until=str(ends[0]) if ends else None, limit=1)
    if bursts.is_empty():
        raise TopictideError(
            "Nothing bursts in this workspace.\nName a hashtag, a word or a --series to fit."
        )
    log.info("Fitting %s, the strongest burst. `topictide trending` lists the others.", bursts["subject"][0])
    return bursts["subject"][0]
