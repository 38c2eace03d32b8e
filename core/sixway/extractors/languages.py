"""Which stop words a page gets where a library has none for its language."""

from collections.abc import Collection


def _by_code(groups: dict[str, str]) -> dict[str, str]:
    return {code: language for language, codes in groups.items() for code in codes.split()}


_OTHER_CODES = _by_code(
    {
        "ar": "arb",
        "et": "ekk",
        "fa": "pes prs",
        "he": "iw",
        "id": "in",
        "ku": "kmr",
        "lv": "lvs",
        "mn": "khk",
        "ms": "zsm",
        "ne": "npi",
        "ro": "mo mol",
        "sh": "hbs",
        "sw": "swh",
        "tl": "fil",
        "uz": "uzn",
        "zh": "cmn",
    }
)
"""Older or narrower codes for the same language."""

_CLOSEST = _by_code(
    {
        "ar": "acm aeb apc ary arz",
        "bn": "as bpy",
        "ca": "oc",
        "de": "als bar frr gsw ksh lb nds pfl",
        "es": "an ast ca cbk ext lad",
        "fa": "azb ckb glk lrc mzn ps",
        "fi": "krl olo vep",
        "fr": "frp pcd wa",
        "hi": "awa bh bho gom mai mr ne new sa",
        "hr": "bs cnr sh",
        "id": "jv min ms su",
        "it": "co eml fur lij lmo nap pms sc scn vec",
        "ku": "diq",
        "lt": "lv sgs",
        "ne": "dty",
        "nl": "af fy li vls zea",
        "no": "fo is nn",
        "pl": "csb dsb hsb szl",
        "pt": "gl mwl",
        "ro": "rup",
        "ru": "av ce cv kk kv ky lez mhr mn mrj myv os sah tg tt",
        "sl": "cs sk",
        "tl": "bcl ceb ilo pam war",
        "tr": "az crh gag tk",
        "tt": "ba",
        "uk": "rue",
        "ur": "pnb sd",
        "zh": "gan wuu yue",
        "zu": "nd nr ss xh",
    }
)
"""A language in the same script that shares some of the commonest words."""


def usual_code(code: str) -> str:
    """Return the code by which libraries know this language, such as "he" for "iw"."""
    return _OTHER_CODES.get(code, code)


def closest_known(code: str, known: Collection[str]) -> str:
    """Return the language itself if it is known, else the closest that is, else English."""
    code = usual_code(code)
    while code not in known and code in _CLOSEST:
        code = _CLOSEST[code]
    return code if code in known else "en"
