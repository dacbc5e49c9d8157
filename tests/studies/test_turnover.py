import polars as pl

from topictide.studies import turnover


def test_the_matrix_holds_every_parent_however_small(demo_en, monkeypatch):
    monkeypatch.setattr(turnover, "LARGEST", 1)
    parents = set()
    for slot in demo_en.turnover()["counts"]["slot"][1:8]:
        matrix = demo_en.turnover(slot=slot)["matrix"].filter(pl.col("weight") > 0)
        parents |= {source.rpartition("/")[2] for source in matrix["source"]}
    assert parents > {"1"}
