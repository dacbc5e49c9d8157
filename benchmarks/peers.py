"""Finding topics beside the tools that analysts use today: time and quality from one run."""

from collections.abc import Callable
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import publish, table, timed
from benchmarks.labelled import SETS, Slot, read_labelled

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
Finder = Callable[[Slot], NDArray]


def ours(slot: Slot) -> NDArray:
    return slot.find().best


def tomotopy_lda(slot: Slot) -> NDArray:
    import tomotopy

    model = tomotopy.LDAModel(k=80, seed=0)
    texts = slot.posts["words"].to_list()
    for words in filter(None, texts):
        model.add_doc(words)
    model.train(1000, workers=0)
    best = iter([np.argmax(document.get_topic_dist()) for document in model.docs])
    return np.array([next(best) if words else -1 for words in texts])


def gensim_lda(slot: Slot) -> NDArray:
    from gensim.corpora import Dictionary
    from gensim.models import LdaMulticore

    texts = slot.posts["words"].to_list()
    dictionary = Dictionary(texts)
    dictionary.filter_extremes(no_below=3, no_above=0.5)
    corpus = [dictionary.doc2bow(words) for words in texts]
    model = LdaMulticore(corpus, num_topics=slot.classes, id2word=dictionary, passes=10, random_state=0)
    return model.inference(corpus)[0].argmax(axis=1)


def sklearn_nmf(slot: Slot) -> NDArray:
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(analyzer=list, min_df=2, max_df=0.95).fit_transform(
        slot.posts["words"].to_list()
    )
    return NMF(slot.classes, init="nndsvda", random_state=0).fit_transform(weights).argmax(axis=1)


def bertopic() -> Finder:
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(MODEL)

    def find(slot: Slot) -> NDArray:
        texts, model = slot.posts["text"].fill_null("").to_list(), BERTopic(embedding_model=encoder)
        vectors = encoder.encode(texts)
        topics, _ = model.fit_transform(texts, vectors)
        if -1 in topics:
            topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
        return np.array(topics)

    return find


def main() -> None:
    posts = {name: read_labelled(name) for name in SETS}
    slots = {name: Slot.of(frame) for name, frame in posts.items()}
    finders: dict[str, Finder] = {
        "topictide": ours,
        "tomotopy LDA, 80 topics": tomotopy_lda,
        "gensim LDA, told the true count": gensim_lda,
        "scikit-learn NMF, told the true count": sklearn_nmf,
        "BERTopic": bertopic(),
    }
    # Both compile code at their first use, which is not timed.
    for name in ("topictide", "BERTopic"):
        finders[name](Slot.of(posts["google-news"].head(4_200)))
    times, scores = {}, {}
    for name, find in finders.items():
        runs = {data: timed(lambda find=find, slot=slot: find(slot)) for data, slot in slots.items()}
        times[name] = {data: run.wall for data, run in runs.items()}
        scores[name] = {data: slots[data].agreement(run.value) for data, run in runs.items()}
    total = {name: sum(own.values()) for name, own in times.items()}
    publish(
        "peers",
        "Topic finding beside other tools",
        "Each labelled set is one slot. Times are by the wall clock, from words to each tweet's topic; BERTopic "
        "starts from the text. topictide uses one core for a slot, and the others may use all. tomotopy runs "
        f"1,000 sweeps and gensim 10 passes. BERTopic has its defaults on `{MODEL}`, with outliers reassigned. "
        "One seed each; BERTopic has none. It needs `uv sync --group peers`.",
        "## Seconds",
        table(
            [
                {"Tool": name, **own, "Total ÷ topictide's": total[name] / total["topictide"]}
                for name, own in times.items()
            ]
        ),
        "## Agreement with labels (AMI)",
        table([{"Tool": name, **own, "Mean": fmean(own.values())} for name, own in scores.items()]),
    )


if __name__ == "__main__":
    main()
