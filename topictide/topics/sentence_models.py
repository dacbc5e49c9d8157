"""Text vectors from a sentence-transformers model."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from analytics.embedding.vectors import Vectors, unit
from topictide.core.errors import TopictideError
from topictide.core.extras import require
from topictide.core.progress import progress
from topictide.topics.parents import LostRunError
from topictide.words.cleaning import clean

BLOCK = 1_024


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    try:
        library = require("sentence_transformers", extra="transformers")
    except TopictideError as error:
        raise LostRunError(str(error)) from error
    try:
        # With safetensors only, loading a model unpickles nothing.
        return library.SentenceTransformer(model, device="cpu", model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise LostRunError(
            f"The model {model} cannot be loaded: {str(error).strip().splitlines()[0]}\n"
            "Give --model the name of a sentence-transformers model, or a folder with its safetensors."
        ) from error


def encode(model: str, texts: pl.Series) -> Vectors:
    """Return a vector of length 1 for each of one or more texts, without their links and retweet marks."""
    encoder, cleaned, blocks = _load(model), clean(texts.fill_null(""))["text"].to_list(), []
    with progress("Embedding", "texts", len(cleaned)) as advance:
        for start in range(0, len(cleaned), BLOCK):
            blocks.append(encoder.encode(cleaned[start : start + BLOCK], show_progress_bar=False))
            advance(len(blocks[-1]))
    return unit(np.concatenate(blocks))
