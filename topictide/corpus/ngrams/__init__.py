"""Google Books Ngram files, as a word graph by year. A workspace holds tweets or n-grams, and never both."""

from topictide.corpus.ngrams.ingesting import ingest_ngrams, preview_ngrams, rebuild_ngrams, retokenise
from topictide.queries.ngrams import held, refuse
from topictide.readers.ngrams import chosen, kind

__all__ = [
    "chosen",
    "held",
    "ingest_ngrams",
    "kind",
    "preview_ngrams",
    "rebuild_ngrams",
    "refuse",
    "retokenise",
]
