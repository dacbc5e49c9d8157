"""`spread`: fit, compare and forecast the epidemics of hashtags, words, lineages and series."""

from contextlib import ExitStack
from typing import Any, Unpack

from topictide.core.errors import StoreError, TopictideError
from topictide.core.options import FileOptions, SpreadOptions, listed, only
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.studies.spread.results import Spread
from topictide.studies.spread.settings import SpreadSettings
from topictide.studies.spread.storing import store_fit
from topictide.studies.spread.subjects import series_counts, subject_counts
from topictide.studies.spread.trending import trending


def spread(
    workspace: Stores,
    *subjects: str,
    series: Any = None,
    store: bool = True,
    **options: Unpack[SpreadOptions],
) -> Spread:
    """Fit an SIR epidemic to each subject, or to the strongest burst if none is named.

    A subject is a hashtag, a word, or the id of a story or lineage. `series` is a CSV file, a data frame
    or a list of them, and needs no workspace on disk.

    >>> r0 = workspace.spread("veldmere", store=False).table["r0"]
    """
    from topictide.studies.spread.fitting import fit_counts

    settings = SpreadSettings(**only(SpreadSettings, options))
    sources = [] if series is None else series if isinstance(series, list | tuple) else [series]
    reading = only(FileOptions, options)
    if not subjects and not sources:
        subjects = (_strongest(workspace, settings),)
    stamp = workspace.store.stamp() if subjects else None
    counts = [subject_counts(workspace, subject) for subject in subjects]
    for source in sources:
        counts += series_counts(source, listed(options.get("columns")), **reading)
    fits = tuple(fit_counts(own, settings) for own in counts)
    result = Spread(fits, workspace.timescale() if subjects else None)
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


def _strongest(workspace: Stores, settings: SpreadSettings) -> str:
    ends = [when for when in (settings.train_until, settings.until) if when is not None]
    since = None if settings.since is None else str(settings.since)
    bursts = trending(workspace, since=since, until=str(ends[0]) if ends else None, limit=1)
    if bursts.is_empty():
        raise TopictideError(
            "Nothing bursts in this workspace.\nName a hashtag, a word or a --series to fit."
        )
    log.info("Fitting %s, the strongest burst. `topictide trending` lists the others.", bursts["subject"][0])
    return bursts["subject"][0]
