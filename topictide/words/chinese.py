"""Chinese words, without Weibo's markup."""

import re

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

    def words(self, text: str) -> str:
        """A mention or an emoticon is one word. A #topic# is one word too, after its own words."""
        words, start = [], 0
        for found in _MARKUP.finditer(text):
            words.append(self._spaced.words(text[start : found.start()]))
            start = found.end()
            if found["whole"]:
                words.append(self._spaced.listed(lower(found["whole"])))
            elif topic := found["topic"]:
                words.append(parts := self._spaced.words(topic))
                if parts.count(END) > 1 and _ONE_WORD.fullmatch(topic):
                    words.append(self._spaced.listed(lower(topic)))
        return "".join(words) + self._spaced.words(text[start:])
