"""Chinese words, without Weibo's markup."""

import re
from collections.abc import Iterator

import polars as pl

from topictide.words.emoji import EMOTICON
from topictide.words.spaced import Spaced
from topictide.words.spelling import END, HAN, lower

_NAME = r"@[\w·-]{1,30}"
# The names in a chain of reposts or before a reply, and the words that Weibo's own clients add.
_BOILERPLATE = (
    rf"(?://\s?|回[复覆復]|^\s*){_NAME}\s?[:\s]|[转轉][发發]微博|^Repost\b|O?[网網][页頁][链鏈]接|展[开開]全文c?"
    r"|收起全文d?|分享[图圖]片|我在(?:这里)?:|(?<!\S)L\S{1,30}的(?:微博|秒拍)视频|查看图片|\[超话\]"
)
_MARKUP = re.compile(
    rf"{_BOILERPLATE}|(?P<whole>(?<![A-Za-z0-9]){_NAME}(?=[\s:]|$)|{EMOTICON})(?P=whole)*"
    rf"|#(?P<topic>[^#\s]*[{HAN}][^#\s]*)#"
)
_ONE_WORD = re.compile(r"\w[\w·-]*")


class Chinese:
    def __init__(self, spaced: Spaced) -> None:
        self._spaced = spaced

    def words(self, texts: pl.Series) -> pl.Series:
        """A mention or an emoticon is one word. A #topic# is one word too, after its own words."""
        # Each text becomes its plain passages, with the two groups of _MARKUP between each pair of them.
        parted = [_MARKUP.split(text) for text in texts.to_list()]
        passages = [part or "" for parts in parted for place, part in enumerate(parts) if place % 3 != 1]
        read = iter(self._spaced.words(pl.Series(passages, dtype=pl.String)).to_list())
        return pl.Series(["".join(self._joined(parts, read)) for parts in parted], dtype=pl.String)

    def _joined(self, parts: list[str], read: Iterator[str]) -> Iterator[str]:
        yield next(read)
        for whole, topic in zip(parts[1::3], parts[2::3], strict=True):
            yield (words := next(read))
            if whole or (words.count(END) > 1 and _ONE_WORD.fullmatch(topic)):
                yield self._spaced.listed(lower(whole or topic))
            yield next(read)
