"""One spelling for characters that look the same, so that labels and searches match."""

import re
import unicodedata

# The CJK Radicals Supplement has no compatibility mappings, so NFKC leaves these alone.
_RADICALS = (
    "⺁厂⺇几⺊卜⺋㔾⺌小⺎兀⺏尣⺐尢⺒巳⺓幺⺔彑⺕彐⺖忄⺘扌⺙攵⺛旡⺜日⺝月⺞歺⺟母⺠民⺡氵⺢氺"
    "⺣灬⺤爫⺦丬⺧牛⺨犭⺩王⺪疋⺫罒⺬示⺭礻⺮竹⺯糹⺰纟⺶羊⺹耂⺻聿⺼肉⺽臼⺾艹⻁虎⻂衤⻃覀⻄西"
    "⻅见⻆角⻈讠⻉贝⻊足⻋车⻌辶⻍辶⻏阝⻐钅⻑長⻒镸⻓长⻔门⻖阝⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻟飠"
    "⻠饣⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟"
)
# Kangxi radicals, compatibility ideographs and Latin ligatures.
_COMPATIBLE = (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFADA), *range(0xFB00, 0xFB07))
# Bullets and boxes of the Symbol and Wingdings fonts, which are stored as private characters.
_SYMBOLS = "\uf0b7•\uf0a7•\uf06c•\uf06e•\uf075•\uf076•\uf0d8•\uf0fc✓\uf0a8☐\uf06f☐\uf0fe☑\uf0fd☒"
_INVISIBLE = "\x00\u200b\u200e\u200f\u2060\ufeff"

_PAIRS = _RADICALS + _SYMBOLS + "⼾户"
_PLAIN = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _COMPATIBLE}
    | dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
    | dict.fromkeys(_INVISIBLE, "")
)
_UNUSUAL = re.compile(f"[{_INVISIBLE}\u2e80-\u2fd5\uf000-\uf0ff\uf900-\ufb06]")


def plain(text: str) -> str:
    return text.translate(_PLAIN) if _UNUSUAL.search(text) else text


def is_wide(character: str) -> bool:
    return character >= "\u2e80"


def ems(text: str) -> float:
    """A nominal width: one em for a Chinese character and half for any other."""
    return (len(text) if text.isascii() else len(text) + sum(map(is_wide, text))) / 2
