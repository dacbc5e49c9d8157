import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from scipy.sparse import csr_array

from analytics.coherence import c_v, coherence

TEXTS = csr_array(
    np.array(
        [[word in text for word in "abcdef"] for text in ["abc", "ab", "acd", "bd", "ae", "ef"]], np.int32
    )
)


def test_a_worked_example():
    topics = [np.array([0, 1, 2]), np.array([0, 1, 5])]
    mimno, npmi = coherence(TEXTS, topics)
    assert mimno == pytest.approx([-0.980829, -2.772589], abs=1e-6)
    assert npmi == pytest.approx([0.123023, -0.610183], abs=1e-6)
    assert c_v(TEXTS, topics) == pytest.approx([0.690916, 0.255795], abs=1e-6)


@pytest.mark.parametrize("measure", ["c_npmi", "c_v"])
def test_it_equals_gensim_on_short_texts(measure):
    rng = np.random.default_rng(0)
    words = rng.integers(25, size=(80, 6))
    counts = csr_array(np.array([np.bincount(text, minlength=25) for text in words]))
    topics = [rng.permutation(25)[:size] for size in (8, 8, 8)]
    texts, named = words.astype(str).tolist(), [topic.astype(str).tolist() for topic in topics]
    model = CoherenceModel(
        topics=named, texts=texts, dictionary=Dictionary(texts), coherence=measure, processes=1
    )
    ours = c_v(counts, topics) if measure == "c_v" else coherence(counts, topics)[1]
    assert ours == pytest.approx(model.get_coherence_per_topic())


def test_topics_of_different_lengths_score_as_they_do_alone():
    topics = [np.array([3, 0]), np.array([0, 1, 2, 4]), np.array([2]), np.array([], int)]
    together = np.array([*coherence(TEXTS, topics), c_v(TEXTS, topics)])
    alone = np.hstack([[*coherence(TEXTS, [topic]), c_v(TEXTS, [topic])] for topic in topics])
    np.testing.assert_allclose(together, alone)
    assert not together[:, 2:].any()


def test_words_that_are_never_apart_have_an_npmi_of_one():
    assert coherence(csr_array(np.ones((1, 3), np.int32)), [np.arange(3)])[1].tolist() == [1]
