"""Google Books Ngram files, as a word graph by year. A workspace holds tweets or n-grams, and never both."""

from topictide.ngrams.files import chosen, kind
from topictide.ngrams.ingesting import held, ingest_ngrams, preview_ngrams, rebuild_ngrams, refuse

__all__ = ["chosen", "held", "ingest_ngrams", "kind", "preview_ngrams", "rebuild_ngrams", "refuse"]
