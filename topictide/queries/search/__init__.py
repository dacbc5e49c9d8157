"""The query language, which every place that takes a word uses, and `search`."""

from topictide.queries.search.finding import Found, find
from topictide.queries.search.reading import read_query
from topictide.queries.search.terms import Query
from topictide.queries.search.texts import Texts

__all__ = ["Found", "Query", "Texts", "find", "read_query"]
