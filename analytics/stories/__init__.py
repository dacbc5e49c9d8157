"""Stories: lineages joined across the corpus, and the texts that are about each."""
