"""A second generator of rivals, which shares no code or assumption with the demo's.

Here the two sides share a fraction of their vocabulary, wherever in it that falls. The other topics draw on
one crowd of authors, which includes both sides.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import polars as pl

START = datetime(2022, 6, 1, tzinfo=UTC)
SLOT = "1h"
DENIALS = {"en": ("false", "hoax", "debunked"), "ja": ("デマ", "誤報", "ガセ")}
_SYLLABLES = {
    "en": [c + v for c in "fhjkmpstvz" for v in "aeou"],
    "ja": list("カキクケコサシスセソタチテトナニヌネノマミムメモラリルレロ"),
}


@dataclass(frozen=True)
class Scene:
    common: float = 0.8
    """The share of each side's vocabulary that the other has too."""
    slots: int = 1
    authors: int = 150
    """Of each side. Half post once, and the others two to six times."""
    second: float = 1.0
    """The size of the second side, beside the first."""
    vocabulary: int = 40
    skew: float = 0.6
    """The exponent of Zipf's law for a topic's words."""
    phrases: bool = False
    """Whether shared words come in fixed pairs, as names and set phrases do."""
    others: int = 6
    denial: bool = False
    lang: str = "en"
    camps: str = "apart"
    """`apart` plants rivals. With `mixed` one crowd writes both wordings, and with `one` there is one wording."""


def generate(scene: Scene, seed: int) -> pl.DataFrame:
    """Return `id`, `time`, `author`, `text`, and the `story`: rumour, correction or another."""
    rng = np.random.default_rng([seed, 77])
    spellings = ["".join(parts) for parts in product(_SYLLABLES[scene.lang], repeat=3)]
    unused = iter(rng.permutation(len(spellings)))

    def fresh(count: int) -> list[str]:
        return [spellings[next(unused)] + {"en": "q", "ja": "ン"}[scene.lang] for _ in range(count)]

    def zipf(count: int, skew: float) -> np.ndarray:
        weights = np.arange(1.0, count + 1) ** -skew
        return weights / weights.sum()

    joint = {"en": " ", "ja": "の"}[scene.lang]
    chatter, chatter_weights = fresh(400), zipf(400, 1.0)
    weights = zipf(scene.vocabulary, scene.skew)
    rumour = [joint.join(fresh(1 + (scene.phrases and rng.random() < 0.4))) for _ in weights]
    correction = list(rumour)
    if scene.camps != "one":
        for place in rng.permutation(len(rumour))[: round((1 - scene.common) * len(rumour))]:
            rumour[place], correction[place] = fresh(2)
    stories = {"rumour": rumour, "correction": correction}
    stories |= {f"other{number}": fresh(scene.vocabulary) for number in range(scene.others)}

    posts = []
    for side, size in (("rumour", scene.authors), ("correction", round(scene.authors * scene.second))):
        for number in range(size):
            for _ in range(1 if number % 2 else rng.integers(2, 7)):
                story = rng.choice(["rumour", "correction"]) if scene.camps == "mixed" else side
                posts.append((f"{side}{number}", str(story)))
    crowd = sorted({author for author, _ in posts})[::3] + [f"crowd{n}" for n in range(5 * scene.authors)]
    for story in list(stories)[2:]:
        writers = rng.integers(len(crowd), size=rng.integers(scene.authors, 3 * scene.authors))
        posts += [(crowd[writer], story) for writer in writers]

    rows: list[tuple] = []
    handles: dict[str, str] = {}
    for place in rng.permutation(len(posts)):
        author, story = posts[place]
        words = [
            stories[story][word] for word in rng.choice(len(weights), rng.integers(6, 13), False, weights)
        ]
        words += [chatter[word] for word in rng.choice(len(chatter), rng.integers(4), p=chatter_weights)]
        if scene.denial and story == "correction" and rng.random() < 0.4:
            words.append(str(rng.choice(DENIALS[scene.lang])))
        time = START + timedelta(seconds=int(rng.integers(scene.slots * 3600)))
        handle = handles.setdefault(author, f"user{len(handles)}")
        text = joint.join(rng.permutation(words)) + {"en": "", "ja": "です"}[scene.lang]
        rows.append((f"t{len(rows)}", time, handle, text, story))
    return pl.DataFrame(rows, ["id", "time", "author", "text", "story"], orient="row").sort("time", "id")


def two_levels(subjects: int, topics: int, own: float, seed: int, tweets: int = 80) -> pl.DataFrame:
    """Plant `topics` in each of some `subjects`. A tweet takes the share `own` of its words from its topic."""
    rng = np.random.default_rng([seed, 78])
    spellings = ["".join(parts) + "q" for parts in product(_SYLLABLES["en"], repeat=3)]
    words = np.array(spellings)[rng.permutation(len(spellings))[: 25 * (subjects * (topics + 1) + 1)]]
    pools = iter(words.reshape(-1, 25))
    chatter = next(pools)
    rows: list[tuple] = []
    for subject in range(subjects):
        general = next(pools)
        for topic in range(topics):
            vocabulary = np.concatenate([next(pools), general, chatter])
            weights = np.repeat([own, 0.9 - own, 0.1], 25) / 25
            for _ in range(rng.integers(tweets // 2, 3 * tweets // 2)):
                text = " ".join(rng.choice(vocabulary, rng.integers(7, 14), p=weights))
                time = START + timedelta(seconds=int(rng.integers(3600)))
                author = f"user{subject}x{rng.integers(tweets * topics)}"
                rows.append((f"t{len(rows)}", time, author, text, f"{subject}", f"{subject}.{topic}"))
    return pl.DataFrame(rows, ["id", "time", "author", "text", "subject", "story"], orient="row").sort(
        "time", "id"
    )
