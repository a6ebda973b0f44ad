"""A label reduced to its letters, so that case, spacing, accents and script do not matter."""

import re
import unicodedata
from functools import lru_cache

_TRADITIONAL = (
    "發发號号碼码單单價价額额稅税總总計计幣币數数種种類类稱称購购買买賣卖銷销貨货開开統统編编戶户帳账賬账銀银"
    "據据憑凭證证訂订約约聯联絡络電电話话郵邮廠厂應应實实際际費费運运輸输倉仓庫库規规項项備备註注說说時时間间"
    "點点經经辦办負负責责審审簽签務务業业員员職职門门學学歷历畢毕專专險险醫医療疗診诊車车輛辆機机設设產产質质"
    "檢检驗验報报結结餘余匯汇轉转續续啟启終终對对來来請请領领離离達达長长積积體体淨净裝装別别狀状態态級级區区"
    "國国縣县築筑權权貸贷償偿還还繳缴納纳優优現现預预萬万內内與与為为從从於于後后當当週周會会議议資资認认識识"
    "記记錄录頁页張张條条個个儲储動动維维護护書书標标題题參参進进齡龄屬属關关係系財财營营傳传滿满換换擔担"
)
_FOLD = str.maketrans(
    dict(zip(_TRADITIONAL[::2], _TRADITIONAL[1::2], strict=True))
    | {"帐": "账", "#": " no ", "°": "o", "ß": "ss", "&": " ", "'": "", "’": ""}
)
_NOT_LETTERS = re.compile(r"[^\w%]+|_")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORDS = re.compile(r"[\u2e80-\U0003ffff]+|[^\W_\u2e80-\U0003ffff]+|%")
_BRACKETS = re.compile(r"[(（\[【][^)）\]】]*[)）\]】]?")
_NUMBERING = re.compile(r"^\s*(?:\d{1,2}[a-z]?[.、)）]|[一二三四五六七八九十]+、|[(（]\d+[)）])\s*")
_RATE = re.compile(r"@?\s*\d+(?:[.,]\d+)?\s*%")
_HAN = re.compile(r"[\u2e80-\u9fff]+")


def fold(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.lower().translate(_FOLD)


def key_of(text: str) -> str:
    return _NOT_LETTERS.sub("", fold(text))


def words_of(text: str) -> list[str]:
    """Latin words and runs of Chinese."""
    return _WORDS.findall(fold(_CAMEL.sub(" ", text)))


@lru_cache(maxsize=16384)
def readings(label: str) -> tuple[tuple[str, str], ...]:
    """The label and its key, whole and then without a rate, brackets or a second language."""
    whole = _NUMBERING.sub("", label)
    bare = _RATE.sub(" ", _BRACKETS.sub(" ", whole))
    forms = [whole, _RATE.sub(" ", whole), bare]
    if (chinese := "".join(_HAN.findall(bare))) and len(key_of(latin := _HAN.sub(" ", bare))) > 2:
        forms += [chinese, latin]
    elif "/" in bare or "|" in bare:
        forms += [
            part for part in re.split(r"[/|]", bare) if len(part.strip()) > 2 or not part.isascii()
        ]
    return tuple({key: (form, key) for form in reversed(forms) if (key := key_of(form))}.values())[
        ::-1
    ]
