"""English closed-class words. Units share them, so content-token scores leave them out."""

_CLASSES = {
    "determiners": """a an the this that these those each every either neither some any no all both
        another other others such what which whose whatever whichever""",
    "quantifiers": "few fewer less least little many more most much several enough own same",
    "pronouns": """i me my mine myself we us our ours ourselves you your yours yourself yourselves
        he him his himself she her hers herself it its itself they them their theirs themselves one
        who whom whoever anybody anyone anything everybody everyone everything nobody none nothing
        somebody someone something""",
    "prepositions": """aboard about above across after against along alongside amid among around as
        at before behind below beneath beside besides between beyond by despite down during except
        for from in inside into near of off on onto out outside over past per since through
        throughout till to toward towards under underneath unlike until up upon via with within
        without""",
    "conjunctions": """although and because but if nor once or so than though unless when whenever
        where whereas wherever whether while why how yet""",
    "auxiliaries": """am are be been being is was were do does did doing had has have having can
        cannot could may might must ought shall should will would""",
    "particles and pro-forms": """again almost already also always else even ever here however just
        never not now often only quite rather still then there therefore thus too very""",
    # What is left of a contraction once it is split at the apostrophe.
    "clitics": """s t d ll m re ve aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn
        weren wouldn""",
}

FUNCTION_WORDS: frozenset[str] = frozenset(
    word for words in _CLASSES.values() for word in words.split()
)
