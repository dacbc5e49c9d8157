"""`methods`: what a run did, in words for a paper."""

from __future__ import annotations

from typing import Any

from graphstore.catalog.tables import RUN_SLOTS
from topictide.core.runs import find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores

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

FOUND_BY = {
    "walk": "in each slot as soft communities of the graph of authors and words, by a random-walk EM "
    "(Hashimoto et al., 2017)",
    "lda": "in each slot by latent Dirichlet allocation (Blei et al., 2003)",
    "nmf": "in each slot by non-negative matrix factorisation (Mireles and Revenko, 2017)",
    "multislice": "across all slots by maximising a bipartite form of multislice modularity (Mucha et al., 2010)",
    "embedding": "across all slots by k-means on vectors of the tweets (Vargas-Calderón et al., 2019)",
}


def methods(workspace: Stores, *, run: str | None = None) -> dict[str, Any]:
    """Return a run's `paragraph` and `references`, with the `settings`, `inputs` and `versions` behind them.

    >>> paragraph = workspace.methods()["paragraph"]
    """
    row, calendar = find_run(workspace, run), workspace.calendar
    settings, versions = row["settings"], row["details"]["versions"]
    slots = workspace.catalog.rows(RUN_SLOTS, run=row["run"])
    defaults = RunSettings(method=settings["method"], seed=settings["seed"]).record()
    changed = [
        f"{name.replace('_', ' ')} = {', '.join(value) if isinstance(value, list) else value}"
        for name, value in settings.items()
        if value != defaults[name]
    ]
    paragraph = (
        f"Posts were analysed with topictide {versions['topictide']} in {len(slots):,} time slots of "
        f"{calendar.width} ({calendar.tz}). Japanese was segmented with fugashi {versions['fugashi']} and "
        f"unidic-lite {versions['unidic-lite']}, English and Spanish were lemmatised with simplemma "
        f"{versions['simplemma']}, and function words were removed. Topics were found {FOUND_BY[settings['method']]}, "
        f"with seed {settings['seed']} and {'; '.join(changed) + '; and otherwise ' if changed else ''}the default "
        f"settings, which gave {sum(slot['topics'] for slot in slots):,} topics. Their coherence was measured on "
        "distinct texts by NPMI and by the UMass score (Mimno et al., 2011). Each topic was explained as a mix of "
        "earlier ones by bounded least squares (Mireles and Revenko, 2017), and these transitions were chained "
        "into lineages."
    )
    return {
        "run": row["run"],
        "paragraph": paragraph,
        "references": [reference for key, reference in WORKS.items() if key in paragraph],
        "settings": settings,
        "inputs": row["details"]["inputs"],
        "versions": versions,
    }
