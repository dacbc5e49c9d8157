"""`methods`: what a run did, in words for a paper."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS
from graphstore.schema.corpus import SLOT, TWEET
from graphstore.schema.topics import ABOUT
from graphstore.store import GraphStore
from topictide.core.cache import by_block
from topictide.core.runs import find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.corpus.upgrade import CURRENT, STALE
from topictide.queries.camps import camp_rows
from topictide.words.context import COMMON_LANGUAGE
from topictide.words.language_tags import language_code
from topictide.words.lemmas import LEMMATISED

WORKS = {
    "Blei et al., 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993–1022.",
    "Hashimoto et al., 2017": "Hashimoto, T., Okamoto, H., Kuboyama, T. and Shin, K. (2017). Topic life cycle "
    "extraction from big Twitter data based on community detection in bipartite networks.",
    "Mimno et al., 2011": "Mimno, D., Wallach, H. M., Talley, E., Leenders, M. and McCallum, A. (2011). "
    "Optimizing semantic coherence in topic models. Proceedings of EMNLP, 262–272.",
    "Mireles and Revenko, 2017": "Mireles, V. and Revenko, A. (2017). Detecting topics and their transitions. "
    "Workshop on Hybrid Statistical Semantic Understanding and Emerging Semantics, ISWC.",
    "Mucha et al., 2010": "Mucha, P. J., Richardson, T., Macon, K., Porter, M. A. and Onnela, J.-P. (2010). "
    "Community structure in time-dependent, multiscale, and multiplex networks. Science 328, 876–878.",
    "Vargas-Calderón et al., 2019": "Vargas-Calderón, V., Parra-A, N., Camargo, J. E. and Vinck-Posada, H. (2019). "
    "Event detection in Colombian security Twitter news using fine-grained latent topic analysis. arXiv:1911.08370.",
}

GROUPS = (
    "spherical k-means on the tf-idf vectors of the distinct texts, a mixture of multinomials, and agglomerative "
    "merging of similar groups"
)
EM = "random-walk EM on the graph of authors and words"
CAMPS = (
    "Camps of authors were found by a naive Bayes mixture of their words, links, mentions and retweets, and "
    "were kept where two halves of held-out authors' texts agreed more often than after shuffling."
)


def methods(workspace: Stores, *, run: str | None = None) -> dict[str, Any]:
    """Return a run's `paragraph` and `references`, with the `settings`, `inputs` and `versions` behind them.

    >>> paragraph = workspace.methods()["paragraph"]
    """
    row, calendar = find_run(workspace, run), workspace.calendar
    settings, versions = RunSettings.restore(row["settings"]), row["details"]["versions"]
    slots = workspace.catalog.rows(RUN_SLOTS, run=row["run"])
    corpus = _corpus(workspace, row["run"], settings, slots)
    changed = [
        f"{name.replace('_', ' ')} = {', '.join(value) if isinstance(value, list) else value}"
        for name, value in settings.chosen.items()
        if name not in ("method", "seed", "exclude_authors")
    ]
    if settings.exclude_authors:  # A paper or a report must not name them.
        changed.append(f"authors left out = {len(settings.exclude_authors):,}")
    sentences = [
        f"Posts were analysed with topictide {versions['topictide']} in {len(slots):,} time slots of "
        f"{calendar.width} ({calendar.tz}).",
        *_words(corpus, versions),
        *_units(settings),
        *_topics(settings, corpus),
        f"With seed {settings.seed} and {'; '.join(changed) + '; and otherwise ' if changed else ''}the default "
        f"settings, this gave {sum(slot['topics'] for slot in slots):,} topics.",
        "Their coherence was measured on distinct texts by NPMI and by the UMass score (Mimno et al., 2011).",
        "Each topic was explained as a mix of earlier ones by bounded least squares (Mireles and Revenko, 2017).",
        "The topics of each cluster made one lineage."
        if settings.method == "embedding"
        else "These transitions were chained into lineages.",
        "Topics with similar words were joined into stories, and each post was assigned to the story that it "
        "fitted, or to none. Replies, quotes and retweets followed their source unless they left its subject.",
        *[CAMPS] * (not camp_rows(workspace, row["run"]).is_empty()),
    ]
    paragraph = " ".join(sentences)
    return {
        "run": row["run"],
        "paragraph": paragraph,
        "references": [reference for key, reference in WORKS.items() if key in paragraph],
        "settings": row["settings"],
        "inputs": row["details"]["inputs"],
        "versions": versions,
    }


@dataclass
class _Corpus:
    """What decides the steps that a run's tweets went through."""

    format_1: bool
    """Its topics were found before the upgrade, with fewer tokenisers and always by five steps of the EM."""
    has_authors: bool = False
    languages: set[str] = field(default_factory=set)
    common: set[str] = field(default_factory=set)
    """The languages with enough of some slot for their dictionary to be loaded."""


def _corpus(workspace: Stores, run: str, settings: RunSettings, slots: list[dict[str, Any]]) -> _Corpus:
    store, corpus = workspace.store, _Corpus(any(row["recipe"] in (CURRENT, STALE) for row in slots))
    analysed = {row["slot"] for row in slots}

    def languages(slots: Sequence[datetime]) -> pl.DataFrame:
        return pl.concat(
            _languages(store, own, run if settings.is_filtered else None) for own in workspace.bundles(slots)
        )

    sizes = {slot: size for slot, size in workspace.slot_sizes().items() if slot in analysed}
    for rows in (
        [languages(list(sizes))]
        if settings.is_filtered
        else by_block(workspace, "languages", sizes, languages)
    ):
        corpus.languages.update(rows["lang"])
        corpus.common.update(rows.filter("common")["lang"])
    corpus.has_authors = bool(store.read(SLOT, slots=analysed, columns=["authors"])["authors"].sum())
    return corpus


def _languages(store: GraphStore, slots: list[datetime], run: str | None) -> pl.DataFrame:
    """Return each `lang` of some slots, or of a run's tweets there, and whether it is `common` in one."""
    tweets = store.read(TWEET, slots=slots, columns=["slot", "lang", *["id"] * bool(run)])
    tweets = tweets.with_columns(
        common=pl.len().over("slot", "lang") >= COMMON_LANGUAGE * pl.len().over("slot")
    )
    if run:
        chosen = store.read(ABOUT, run=run, slots=slots, columns=["tweet"])
        tweets = tweets.join(chosen, left_on="id", right_on="tweet", how="semi")
    return tweets.group_by("lang").agg(pl.any("common"))


def _words(corpus: _Corpus, versions: Mapping[str, str]) -> Iterator[str]:
    languages, lemmatised = corpus.languages, corpus.languages & {"en", "es"}
    if "ja" in languages:
        yield f"Japanese was segmented with fugashi {versions['fugashi']} and unidic-lite {versions['unidic-lite']}."
    if by_icu := languages & {"th", "lo", "km", "my", *(["zh"] if corpus.format_1 else [])}:
        yield f"Texts in {_listed(by_icu)} were segmented with ICU."
    if not corpus.format_1:
        lemmatised |= corpus.common & LEMMATISED
        if "zh" in languages:
            yield f"Chinese was segmented with rjieba {versions['rjieba']}, or in traditional script with ICU."
        if "ar" in languages:
            yield "Arabic spelling was normalised, and its clitics were stripped by rule."
    if "ko" in languages:
        yield "Korean particles were stripped by rule."
    if lemmatised:
        yield f"Words in {_listed(lemmatised)} were lemmatised with simplemma {versions['simplemma']}."
    yield "Function words were removed."


def _listed(languages: Collection[str]) -> str:
    from pycld2 import LANGUAGES

    names = {language_code(code): name.title() for name, code in reversed(LANGUAGES)}
    *others, last = sorted(names.get(code, code) for code in languages)
    return f"{', '.join(others)} and {last}" if others else last


def _units(settings: RunSettings) -> Iterator[str]:
    if settings.made_of != "words":
        place = "stood among" if settings.made_of == "mixed" else "replaced"
        yield f"The concepts of a SKOS thesaurus were matched by their labels, and {place} the words."


def _topics(settings: RunSettings, corpus: _Corpus) -> Iterator[str]:
    """Name the steps that found the topics, which differ with the preset and with the data."""
    match settings.method, bool(settings.preset):
        case "walk", False:
            yield from _walk(settings, corpus)
        case "walk", True:
            yield f"Topics were found in each slot by a {EM}, from a random start (Hashimoto et al., 2017)."
        case "nmf", False:
            yield (
                "Topics were found in each slot by non-negative matrix factorisation of tf-idf vectors. Their "
                f"number and starting values came from {GROUPS}."
            )
        case "nmf", True:
            yield (
                "Topics were found in each slot by non-negative matrix factorisation of counts, started from an "
                "SVD (Mireles and Revenko, 2017)."
            )
        case "lda", _:
            yield (
                "Topics were found in each slot by latent Dirichlet allocation (Blei et al., 2003) of the "
                "distinct texts, with tomotopy's collapsed Gibbs sampler."
            )
        case "multislice", _:
            yield (
                "Topics were found across all slots by maximising a bipartite form of multislice modularity "
                f"(Mucha et al., 2010) on the graphs of {'authors' if corpus.has_authors else 'texts'} and words."
            )
        case "embedding", paper:
            vectors = (
                f"the sentence model {Path(settings.model).name}"
                if settings.model
                else "FastText, trained on them"
            )
            scored = "topics of LDA" if paper else "clusters"
            yield (
                f"Topics were found across all slots by spherical k-means on vectors of the texts from {vectors}, "
                f"{'as in' if paper else 'adapted from'} an earlier study (Vargas-Calderón et al., 2019)."
            )
            if not settings.topics:
                yield f"Their number was chosen by the C_V coherence of the {scored} at several counts."
    if corpus.has_authors and (
        settings.method == "multislice" or (settings.method == "walk" and not settings.preset)
    ):
        yield "A topic was split where its authors fell into two camps with different words."
    if settings.level:
        yield (
            f"These topics were then joined into coarser ones by raising α in a {EM}."
            if settings.level > 0
            else "Each of these topics was then divided into finer ones."
        )


def _walk(settings: RunSettings, corpus: _Corpus) -> Iterator[str]:
    yield f"Topics were found in each slot by {GROUPS}."
    if settings.alpha is not None:
        yield f"From these groups, a {EM} ran until it settled (after Hashimoto et al., 2017)."
    elif corpus.format_1:
        yield f"Five steps of a {EM} adjusted these groups (after Hashimoto et al., 2017)."
    elif corpus.has_authors:
        yield (
            f"Where authors wrote several texts in a slot, up to five steps of a {EM} adjusted these groups, in "
            "proportion to those authors' share of the texts (after Hashimoto et al., 2017)."
        )
