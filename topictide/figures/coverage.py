"""What a thesaurus matches and lacks."""

import polars as pl

from topictide.figures.channels import nominal, quantitative
from topictide.figures.theme import Spec, values


def commonest_figure(rows: pl.DataFrame, name: str, title: str) -> Spec:
    """Draw the `tweets` of each row as a bar, named by the column `name`."""
    encoding = {
        "y": nominal(name, sort=None, title=None),
        "x": quantitative("tweets", title="Tweets"),
    }
    data = values(rows.select(name, "tweets"))
    return {
        "title": title,
        "data": data,
        "mark": "bar",
        "encoding": encoding,
        "height": 17 * max(rows.height, 1),
    }
