"""Small words that shape a page in any trade. Business wordings are in the vocabulary."""

import re


def _any(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


HAN = re.compile(r"[\u3400-\u9fff]")
DIGIT = re.compile(r"\d")
LETTER = re.compile(r"[^\W\d_]")

# A label that says "name" and leaves whose name it is to the heading above it.
JUST_A_NAME = _any(
    r"(?:\W*(?:(?:单位|公司|企业|账户|帐户)?(?:名 *称|名 *稱|全 *称)|户 *名|姓 *名|单 *位|名|称"
    r"|(?:(?:company|business|legal|full|account|trading|entity) *)?name|company|organi[sz]ation"
    r"|firma|firmenname|nom|société|raison sociale|naam|bedrijf"
    r"|nombre|razón social|empresa)){1,4}\W*"
)
# A label that says "in figures" and leaves what the figure is to the label before it.
IN_FIGURES = _any(r"\W*(?:人民币)?\W*(?:[小大] *[写寫]|in (?:figures|words|numbers))\W*")
ATTENTION = _any(
    r"(?:attn|attention|fao|c/o|z\. ?h(?:d|änden)?|t\.a\.v|à l'attention|a/a|herrn?|frau|mrs?|ms"
    r"|monsieur|madame|mme|dhr|mevr|de heer|mevrouw|sra?)\b"
)
SALUTATION = _any(
    r"(?:dear|hello|hi|sehr geehrte[r]?|geachte|beste|bonjour|estimad[oa]s?)\b[ ,]*|尊敬的|致[:： ]"
)
COURTESY = _any(
    r"thank|welcome|please|come again|vielen dank|merci|bedankt|gracias|terima kasih|谢谢|欢迎"
    r"|^(?:page|seite|pagina|página) \d|\b(?:copy|original|duplicate|paid|draft)\b|第.{1,3}[页联]"
)
CLOSING = _any(
    r"regards|sincerely|faithfully|grüßen|grüße|groet|cordialement|salutations|atentamente"
    r"|on behalf of|^for (?-i:[A-Z])|payable to|此致|特此"
)
CONTACT = _any(
    r"\b(?:tel|t[eé]l[eé](?:phone|fon|fono)|phone|ph|fax|e-?mail|www|iban|bic|swift|siret|siren"
    r"|rcs|kvk|hrb|abn|reg(?:istered|istration)?|geschäftsführ\w+)\b|@|^[tpfe][:.] |电话|传真"
)
ADDRESS = _any(
    r"\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|boulevard|blvd|suite|floor"
    r"|p\.? ?o\.? box"
    r"|parkway|pkwy|highway|hwy|court|place|square|unit|level|lot|jalan|jln|lorong|taman|rue|chemin"
    r"|allée|quai|calle|avenida|avda|plaza|paseo|postfach|postbus|cedex)\b.{0,60}\d"
    r"|\d.{0,60}\b(?:street|st|road|rd|avenue|ave|lane|drive|way|boulevard|blvd|floor|parkway|highway"
    r"|court|place|square|close|park|jalan|jln|rue|chemin|allée|quai|route)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|ring|damm|straat|laan|plein|gracht|kade) ?\d"
    r"|^(?:[a-z]{1,2}[- ])?\d{4,5},? ?(?:[a-z]{2} )?[^\W\d]{3}|[, ][a-z]{2},? \d{5}\b|^c/ "
    r"|, \d{4,5} (?-i:[A-ZÀ-Ý])[^\W\d]{2}|^(?-i:\d{1,5}[A-Za-z]?,? [A-Z][a-z]+ [A-Z][a-z]+(?:,|$))"
    r"|^(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?, [A-Z][a-z]+(?: [A-Z][a-z]+)? \d{5}$)"
    r"|\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b"
    r"|(?-i:[A-Za-z]{3},? (?:NSW|VIC|QLD|SA|WA|TAS|NT|ACT),? \d{4}$|\b[A-Z]\d[A-Z] \d[A-Z]\d\b)"
    r"|[路街道巷弄].{0,8}\d+号|[省市].{1,8}[区县镇].{0,20}[路街园号]"
)
US_ADDRESS = re.compile(
    r"\b(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]"
    r"|T[NX]|UT|V[AT]|W[AIVY]),? ?\d{5}(?:-\d{4})?(?!\d| [A-ZÄÖÜ](?!SA?\b|nited|NITED))"
)
DAY_FIRST_LAND = _any(
    r"\b(?:vat|gst|iban|abn|sdn|bhd|ltd|plc|pty|gmbh|sarl|mwst|ust|tva|btw|iva|datum|fecha|facture"
    r"|jalan|eur|gbp|aud|inr|sgd|myr|hkd)\b|[€£₹]|\bRM ?\d"
)

RANGE_JOINT = _any(
    r" ?(?:[\d:时分]{2,8} ?)?(?:[-–—~～]+|起? ?[,，]? ?[至到]|to|through|thru|until|till|and|bis|au"
    r"|t/m|tot|al?|hasta) ?"
)
STARTS = _any(
    r"\b(?:start\w*|from|begin\w*|commenc\w*|effective|inception|first day|check.?in|arrival)\b"
    r"|\bpick.?up\b|开始|起始|起期|起[日租保]|生效|入住|出发|启程|起$"
)
ENDS = _any(
    r"\b(?:end\w*|until|expir\w*|finish\w*|last day|check.?out|departure|valid to|due back)\b"
    r"|结束|截止|终止|到期|止期|届满|失效|归还|返[回程]|离店|有效期至|止$"
)
SIDES = {
    "start": _any(r"(?:period |valid )?from|start|von|du|自|起|起始"),
    "end": _any(r"(?:period |valid )?(?:up ?)?to|until|through|thru|end|bis|au|至|止|截止"),
}
WEEKDAY = _any(r"(?:on )?(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\W*")
A_DOCUMENT = _any(
    r"\b(?:bill|notice|report|form|certificate|order|receipt|statement|letter|application|agreement"
    r"|confirmation|summary|request|advice|note|slip|record|offer|quot\w+|permit|policy|ticket)\b"
    r"|(?:[单函书表证票]|证明|通知|报告|合同|协议|记录)(?:[(（].{1,6}[)）])?$"
)
DEPARTMENT = _any(
    r"^(?:accounts?|finance|purchasing|sales)(?: payable| receivable)?"
    r"(?: (?:department|dept|team)\.?)?$"
    r"|buchhaltung|^service (?:compta|achat)|^afdeling|^crediteuren|^departamento|^dpto"
)
STREET = _any(r"\b(?:street|road|avenue|lane|drive|park|estate|house|parade|county|co\.) ?\b|\d")
NEGATION = _any(
    r"\b(?:not?|non|never|without|neither|nor|nicht|keine?|pas|sans)\b|n't|[不未无非否没]"
)
NOTHING = _any(r"[\W_]*(?:n/?a|none|nil|null|tb[acd]|not applicable|无|暂无|待定|面议|空)?[\W_]*")
COPULA = _any(r"[ :：]*(?:(?:is|are|was|were|will be|shall be|of)\b|为|是|系)?[ :：]*")
CLAUSE_END = re.compile(r"[，。；;！？]|[,.](?: |$)")
SEAL = _any(r" ?[(（][^()（）]{0,4}(?:章|签字|签名|seal|stamp|signature|signed)[)）]")
UNITS = _any(
    r"(?<![a-z])(?:(?P<kg>kgs?|kilo(?:gram)?s?|公斤|千克)|(?P<lb>lbs?|pounds|磅)"
    r"|(?P<t>tonnes?|tons?|mt|吨)"
    r"|(?P<km>km|kilomet\w+|公里)|(?P<mi>mi|miles?)|(?P<m2>m2|m²|㎡|sq\.? ?m|平方米)"
    r"|(?P<ft2>sq\.? ?ft)"
    r"|(?P<m3>m3|m³|cbm|立方米?)|(?P<kwh>kwh|千瓦时)|(?P<l>lit(?:re|er)s?)"
    r"|(?P<gal>gal(?:lon)?s?)"
    r"|(?P<night>nights?|晚)|(?P<day>days?|天)|(?P<hour>hours?|hrs?|小时|学时)"
    r"|(?P<month>months?|个月)|(?P<year>years?|(?<![\d\u3400-\u9fff])年))(?![a-z])"
)
# "Order 4711 of 4 March": the word says only that the date is that of the thing before it.
OF_THAT_DATE = _any(r"\W*(?:of|on|dated|dt|vom|du|de|del|van|d\.d|de fecha|en date du)\W*")
DATELINE = _any(r"(?:(?:fait à )?[^\W\d][\w .()/-]{1,28}, ?(?:den |le |am |a |el |op )?)?")
NUMBERED = re.compile(r"(?:\d{1,2}[a-z]?\.|\(?[a-z]\)|\d{1,2}\)) ?(?=[A-Z][a-z])")
TICKED = "☑☒■✓✔√●◉⊠▣"

# Rows of a table that are not items.
CARRIED = _any(
    r"\b(?:carried|brought) (?:forward|over|fwd)|\b[cb]/f\b|continued|übertrag|à reporter|^report$"
    r"|suma y sigue|本页[小合]计|[承接][前上]页|[过转][次下]页|page (?:sub)?total"
)
TOTAL = _any(
    r"^\W*(?:(?:sub|grand|net|gross|invoice|order|goods|items?|sous|page)[ -]?)?tota(?:a?l|ux)"
    r"(?:s|e|es)?(?![a-z])|^\W*(?:zwischen|gesamt|end|netto|brutto|rechnungs)?summe"
    r"|^gesamt|^subtotaal"
    r"|^.{0,4}[合总小共總] *[计計]|以下空白|^base imponible"
)
