"""The one reading of language tags, for files, options, thesauri and the detector."""

from functools import lru_cache

# Not BCP 47's choice, but the one that files and Twitter use.
_RENAMED = {"jp": "ja", "fil": "tl"}
# Tables write na, nan and unk for a missing value, and Twitter has q codes for "only hashtags" and the like.
_NO_LANGUAGE = {"zxx", "art", "mul", "mis", "na", "nan", "unk", "qam", "qct", "qht", "qme", "qst"}


@lru_cache(maxsize=1024)
def language_code(tag: str | None) -> str | None:
    """Reduce a tag such as `pt-BR`, `ger` or `iw` to its language's usual code. None if it names no language."""
    from langcodes import Language, tag_is_valid

    primary = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    primary = _RENAMED.get(primary, primary)
    if primary in _NO_LANGUAGE or not tag_is_valid(primary):
        return None
    code = Language.get(primary).prefer_macrolanguage().language
    return code and _RENAMED.get(code, code)
