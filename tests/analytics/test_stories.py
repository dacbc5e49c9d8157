"""The story model on small planted corpora, and its fast parts beside dense ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from analytics.stories.contexts import divergence
from analytics.stories.find import find_stories
from analytics.stories.membership import Members
from analytics.stories.settings import StorySettings
from analytics.stories.texts import Texts, indicator, largest, summed
from analytics.stories.threads import follow, sources, without_forums
from analytics.stories.traits import Authorship, describe, kinds, timeliness

WORDS, SLOTS, EVERYDAY = 400, 30, 200
SUBJECTS = {"flood": (range(0, 8), [3, 4, 5, 20, 21]), "match": (range(10, 18), [4, 5, 6])}


def planted(subjects=SUBJECTS, denying=()):
    """Return texts, their noisy topics and their true subjects. A third of each topic is everyday talk."""
    rng, rows = np.random.default_rng(0), []
    for slot in range(SLOTS):
        here = [name for name, (_, slots) in subjects.items() if slot in slots]
        for place, name in enumerate(here):
            for number in range(45):
                own = rng.choice(subjects[name][0], 4, replace=False) if number < 30 else []
                rows.append((slot, slot * 10 + place, name if number < 30 else "", own))
        rows += [(slot, -1, "", [])] * 60
    held = np.zeros((len(rows), WORDS), np.float32)
    for row, (*_, own) in enumerate(rows):
        held[row, [*own, *rng.integers(EVERYDAY, WORDS, 4)]] = 1
    slot, topic, truth = (np.array([row[column] for row in rows]) for column in range(3))
    ones = np.ones(len(rows))
    return Texts(csr_array(held), slot, ones, ones, np.isin(truth, denying)), topic, truth


def found(texts, topic, **settings):
    return find_stories(texts, topic, StorySettings(**settings)).members.story


def test_topics_are_joined_across_a_pause_and_lose_their_noise():
    texts, topic, truth = planted()
    story = found(texts, topic)
    assert [len(set(story[truth == name])) for name in SUBJECTS] == [1, 1]
    assert set(story[truth != ""]) == {0, 1}
    assert (story[truth == ""] == -1).mean() > 0.99


def test_a_text_joins_its_story_from_any_topic_or_none():
    texts, topic, truth = planted()
    story = found(texts, np.where(texts.slot == 3, -1, topic))
    assert len(set(story[truth == "flood"])) == 1


def test_a_claim_and_its_denial_stay_apart():
    subjects = {"claim": (range(0, 8), [3, 4, 5]), "denial": (range(1, 10), [6, 7, 8])}
    assert found(*planted(subjects)[:2]).max() == 0
    texts, topic, truth = planted(subjects, denying=["denial"])
    story = found(texts, topic)
    assert np.median(story[truth == "claim"]) != np.median(story[truth == "denial"])


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_number_of_stories_can_be_asked_for(count):
    assert 0 < found(*planted()[:2], count=count).max() + 1 <= count


def test_no_topics_make_no_stories():
    texts, topic, _ = planted()
    assert set(found(texts, np.full_like(topic, -1))) == {-1}


def test_divergence_is_its_formula():
    texts = planted()[0]
    held = texts.words.toarray().astype(float)
    both, share = held.T @ held, texts.share
    near = np.maximum((both - 1) / np.maximum(both.diagonal(), 1)[:, None], share)
    terms = near * np.log(near / share) - near + share
    np.testing.assert_allclose(divergence(texts), terms.sum(axis=1) - terms.diagonal(), atol=1e-9)


@given(
    st.lists(st.lists(st.integers(-3, 9), min_size=6, max_size=6), min_size=1, max_size=5), st.integers(1, 7)
)
def test_largest_keeps_the_top_of_each_row(rows, count):
    matrix = csr_array(np.array(rows, float))
    kept = largest(matrix.data, matrix, count).toarray()
    for row, own in zip(rows, kept, strict=True):
        assert sorted(own[own != 0]) == sorted(value for value in row if value > 0)[-count:]


def test_summed_rows_are_the_product():
    texts, topic, _ = planted()
    members = indicator(np.where(topic % 5, topic, -1), np.arange(len(topic)) % 3 / 2)
    np.testing.assert_array_equal(summed(members, texts.words).toarray(), (members @ texts.words).toarray())


def test_replies_follow_unless_they_clearly_leave():
    parent = np.array([-1, 0, 1, 0, 3, 0, -1, 6])
    own = Members(np.array([0, -1, 1, 1, -1, 1, -1, 1]), np.array([1, 0, 0.5, 2, 0, 2, 0, 0.5]))
    assert follow(own, parent, np.arange(8) == 5).story.tolist() == [0, 0, 0, 1, 1, 0, -1, 1]


def test_a_circle_of_replies_ends():
    assert sources(np.array([1, 0, -1, 2])).tolist() == [0, 1, 2, 2]


def test_the_comments_of_a_forum_have_their_own_subjects():
    parent = np.array([-1, *[0] * 600, 1])
    assert without_forums(parent, np.zeros(602, bool)).tolist() == [*[-1] * 601, 1]


def test_kinds():
    steady = {"weather": (range(20, 28), range(SLOTS))}
    texts, _, truth = planted(SUBJECTS | steady)
    story = np.select([truth == name for name in ("flood", "weather", "")], range(3), 3)
    coherence = describe(texts, story, 4, np.full(WORDS, 0.5))[1]
    cells, counts = np.unique([story, texts.slot], axis=1, return_counts=True)
    timely = timeliness(*cells, counts, counts)
    corpus = Authorship(*np.array([[3000], [0.02], [0.05], [0.9]]))

    def told(loudest=0.1, automated=0.0, distinct=0.9):
        last = [[100] * 4, [0.1] * 3 + [loudest], [0] * 3 + [automated], [0.9] * 3 + [distinct]]
        return kinds(timely, coherence, Authorship(*np.array(last)), corpus).tolist()

    assert told() == ["event", "theme", "chatter", "event"]
    assert {told(loudest=0.9)[3], told(automated=0.8)[3], told(distinct=0.02)[3]} == {"campaign"}
