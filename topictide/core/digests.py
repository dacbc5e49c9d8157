"""Short fingerprints that are the same on every machine and in every release."""

import hashlib
import io

import msgspec
import polars as pl


def digest(value: object) -> str:
    """Fingerprint a frame's rows, bytes, or anything that JSON can hold."""
    if isinstance(value, pl.DataFrame):
        buffer = io.BytesIO()
        value.write_ndjson(buffer)
        value = buffer.getvalue()
    content = value if isinstance(value, bytes) else msgspec.json.encode(value, order="deterministic")
    return hashlib.sha256(content).hexdigest()[:32]
