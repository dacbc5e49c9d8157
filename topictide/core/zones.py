"""Time zones by name."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from topictide.core.errors import TopictideError


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise TopictideError(
            f"There is no time zone {name!r}.\nUse a name such as UTC or Asia/Tokyo."
        ) from None
