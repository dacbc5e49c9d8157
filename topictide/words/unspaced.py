"""Cuts Chinese, Thai, Lao, Khmer and Burmese into words."""


def segment(run: str) -> list[str]:
    """jieba knows only simplified Chinese, where it also finds new words. ICU's dictionaries cut the rest."""
    if b"?" not in run.encode("gb2312", "replace"):
        import rjieba

        return rjieba.cut(run)
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "und"))
