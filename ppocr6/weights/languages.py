"""What `lang` can be, and which recogniser each value needs."""

import re
from dataclasses import dataclass

from ppocr6.common.scripts import SCRIPTS, VIETNAMESE
from ppocr6.errors import OptionError


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    letters: str  # a dictionary that lacks one of these cannot spell it
    recognizer: str | None = None  # a repository, if PP-OCRv6 does not know the script

    @property
    def is_builtin_only(self) -> bool:
        """No official dictionary has the letters of Vietnamese."""
        return SCRIPTS[VIETNAMESE] in self.letters


# Each row has a name, then the codes of ISO 639, Tesseract and PaddleOCR.
_PP_OCRV6 = {
    "English en eng": "",
    "Latin la lat latn": "",
    "Afrikaans af afr": "éèêëîïôû",
    "Albanian sq sqi": "çë",
    "Azerbaijani az aze az-latn": "çəğıöşü",
    "Basque eu eus": "ñ",
    "Bosnian bs bos": "čćđšž",
    "Catalan ca cat": "àçéèíïóòúü",
    "Croatian hr hrv": "čćđšž",
    "Czech cs ces": "áčďéěíňóřšťúůýž",
    "Danish da dan": "æøå",
    "Dutch nl nld": "éëï",
    "Esperanto eo epo": "ĉĝĥĵŝŭ",
    "Estonian et est": "äõöüšž",
    "Finnish fi fin": "äöå",
    "French fr fra fre": "àâçéèêëîïôœùû",
    "Galician gl glg": "áéíñóúü",
    "German de deu ger": "äöüß",
    "Hungarian hu hun": "áéíóöőúüű",
    "Icelandic is isl": "áðéíóúýþæö",
    "Indonesian id ind": "",
    "Irish ga gle": "áéíóú",
    "Italian it ita": "àèéìòù",
    "Latvian lv lav": "āčēģīķļņšūž",
    "Lithuanian lt lit": "ąčęėįšųūž",
    "Malay ms msa": "",
    "Maltese mt mlt": "ċġħż",
    "Maori mi mri": "āēīōū",
    "Norwegian no nb nn nor": "æøå",
    "Polish pl pol": "ąćęłńóśźż",
    "Portuguese pt por": "áàâãçéêíóôõú",
    "Romanian ro ron": "ăâîșț",
    "Serbian-Latin sr-latn srp-latn rs-latin": "čćđšž",
    "Slovak sk slk": "áäčďéíĺľňóôŕšťúýž",
    "Slovene sl slv slovenian": "čšž",
    "Spanish es spa": "áéíñóúü",
    "Swahili sw swa": "",
    "Swedish sv swe": "åäö",
    "Tagalog tl tgl fil filipino": "ñ",
    "Turkish tr tur": "çğıöşü",
    "Uzbek uz uzb": "",
    "Welsh cy cym": "âêîôûŵŷ",
    "Chinese zh zho ch chi chi-sim": "的这们说",
    "Chinese-Traditional zh-hant zh-tw zh-hk chi-tra chinese-cht": "的這們說",
    "Japanese ja jpn japan": "のはをンー",
}

# By the prefix of a PP-OCRv5 recogniser.
_OTHER_SCRIPTS = {
    "eslav": {
        "East-Slavic eslav": "жя",
        "Belarusian be bel": "іў",
        "Russian ru rus": "жяё",
        "Ukrainian uk ukr": "ґєії",
    },
    "cyrillic": {
        "Cyrillic cyrl az-cyrl aze-cyrl uz-cyrl uzb-cyrl": "жя",
        "Bulgarian bg bul": "жъ",
        "Kazakh kk kaz": "әғқңөұүһ",
        "Kyrgyz ky kir": "ңөү",
        "Macedonian mk mkd": "ѓѕјќ",
        "Mongolian mn mon": "өү",
        "Serbian sr srp rs-cyrillic": "ђјљњћџ",
        "Tajik tg tgk": "ғӣқӯҳҷ",
        "Tatar tt tat": "әөүҗңһ",
    },
    "arabic": {
        "Arabic ar ara": "ب",
        "Pashto ps pus": "ښ",
        "Persian fa fas farsi": "پ",
        "Urdu ur urd": "ٹ",
        "Uyghur ug uig": "ۇ",
    },
    "devanagari": {
        "Devanagari": "क",
        "Hindi hi hin": "क",
        "Marathi mr mar": "क",
        "Nepali ne nep": "क",
        "Sanskrit sa san": "क",
    },
    "el": {"Greek el ell": "αάές"},
    "korean": {"Korean ko kor hangul": "가"},
    "ta": {"Tamil ta tam": "க"},
    "te": {"Telugu te tel": "క"},
    "th": {"Thai th tha": "ก"},
}

_BUILTIN = {"Vietnamese vi vie": "ăâđêôơưếợ"}
_REPOSITORY = "{}_PP-OCRv5_mobile_rec_onnx"

EAST_SLAVIC = _REPOSITORY.format("eslav")
LANGUAGES = {
    alias: Language(row.split()[0], letters, prefix and _REPOSITORY.format(prefix))
    for prefix, rows in [(None, _PP_OCRV6 | _BUILTIN), *_OTHER_SCRIPTS.items()]
    for row, letters in rows.items()
    for alias in row.lower().split()
}


def find_language(lang: str) -> Language:
    """Take a name, a code, a locale such as `pt_BR`, or several joined as in `eng+deu`."""
    languages = [_find_one(part) for part in re.split("[+,]", lang)]
    # Every recogniser has the English alphabet.
    languages = [each for each in languages if each.recognizer or each.letters] or languages[:1]
    name = " and ".join(each.name for each in languages)
    recognizers = {each.recognizer for each in languages}
    if LANGUAGES["cyrillic"].recognizer in recognizers:  # it spells the East Slavic languages too
        recognizers.discard(EAST_SLAVIC)
    if len(recognizers) > 1:
        raise OptionError(f"{name} need different recognisers: name one language at a time")
    return Language(name, "".join(each.letters for each in languages), recognizers.pop())


def _find_one(lang: str) -> Language:
    tags = re.split("[-_ ]", lang.strip().lower().partition(".")[0])
    for length in range(len(tags), 0, -1):
        if language := LANGUAGES.get("-".join(tags[:length])):
            return language
    raise OptionError(
        f"no model is known for the language {lang!r}. Give a code such as en, de, zh, ja or ru, "
        "or a script: latin, chinese, japanese, korean, cyrillic, greek, arabic, devanagari, "
        "tamil, telugu or thai"
    )
