"""The whole job as an analyst would script it: fugashi, tomotopy's LDA in each slot, and cosine matching.

It is the peer of `benchmarks.scale`. Like topictide, it uses every core for every step that it can.
"""

import json
import sys
from collections import defaultdict
from datetime import datetime
from functools import cache
from multiprocessing import Pool

import fugashi
import tomotopy
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import cosine_similarity

SLOT_SECONDS = 1800
TOPICS = 80
SWEEPS = 1000
LINK = 0.5

tagger = cache(fugashi.Tagger)


def parse(line: str) -> tuple[int, list[str]]:
    tweet = json.loads(line)
    time = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y")
    words = tagger()((tweet.get("retweeted_status") or tweet)["text"])
    kept = [
        word.feature.orthBase or word.surface
        for word in words
        if word.feature.pos1 in ("名詞", "動詞", "形容詞")
    ]
    return int(time.timestamp()) // SLOT_SECONDS, kept


def main(path: str) -> None:
    slots = defaultdict(list)
    with Pool() as pool, open(path, encoding="utf-8") as lines:  # noqa: PTH123
        for slot, words in pool.imap(parse, lines, chunksize=2000):
            slots[slot].append(words)
    earlier: list[dict[str, float]] = []
    for slot in sorted(slots):
        model = tomotopy.LDAModel(k=TOPICS, min_cf=3, seed=0)
        for words in filter(None, slots[slot]):
            model.add_doc(words)
        model.train(SWEEPS, workers=0)
        topics = [dict(model.get_topic_words(topic, 100)) for topic in range(TOPICS)]
        links = []
        if earlier:
            vectors = DictVectorizer().fit_transform(earlier + topics)
            links = list(
                zip(*(cosine_similarity(vectors[:TOPICS], vectors[TOPICS:]) > LINK).nonzero(), strict=True)
            )
        print(
            json.dumps({"slot": slot, "topics": [list(topic)[:10] for topic in topics], "links": len(links)})
        )
        earlier = topics


if __name__ == "__main__":
    main(sys.argv[1])
