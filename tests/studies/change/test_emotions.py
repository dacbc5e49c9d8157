import polars as pl

from tests.samples import posts
from topictide.studies.change.emotions import standing_out

RATES = pl.DataFrame({"lang": "en", "emotion": ["joy", "fear"], "rate": [0.1, 0.01]})


def test_an_emotion_must_stand_out_from_the_baseline():
    tallies = {
        "usual": (200, 22, 2),
        "rarer wins": (200, 22, 12),
        "too few": (3, 0, 3),
        "slight": (9000, 1200, 0),
    }
    rows = [
        (name, "en", emotion, texts)
        for name, counts in tallies.items()
        for emotion, texts in zip((None, "joy", "fear"), counts, strict=True)
        if texts
    ]
    counts = pl.DataFrame(rows, ["case", "lang", "emotion", "texts"], orient="row")
    assert standing_out(counts, ["case"], RATES).rows() == [("rarer wins", "fear")]


def test_everyday_words_and_copies_name_no_emotion(fresh):
    subjects = {"bakery bread oven": "", "ferry harbour dock": "", "wildfire smoke forest": "terrified"}
    texts = [
        f"{subject} {feeling if n % 2 else ''} {'love' if n % 5 == 0 else ''} x{n}y"
        for subject, feeling in subjects.items()
        for n in range(40)
    ] + ["bakery bread oven furious"] * 30
    workspace = fresh()
    workspace.ingest(posts(*((0, f"a{n}", text) for n, text in enumerate(texts))), lang="en")
    workspace.analyze(topics=3, jobs=1)
    named = workspace.reactions().lineages.drop_nulls("emotion")
    assert named["emotion"].to_list() == ["fear"] and "wildfire" in named["label"].item()
    assert [workspace.entity(word).periods["emotion"].item() for word in ("wildfire", "bakery")] == [
        "fear",
        None,
    ]
