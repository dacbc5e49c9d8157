"""Short fingerprints that are the same on every machine and in every release."""

import hashlib
import io

import msgspec
import polars as pl


def digest(value: object) -> str:
    """Fingerprint a frame's rows, or anything that JSON can hold."""
    if isinstance(value, pl.DataFrame):
        buffer = io.BytesIO()
        value.write_ndjson(buffer)
        return hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:32]
