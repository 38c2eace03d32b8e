"""Compare HTML article extractors on your own pages. This package imports no Streamlit."""


def page_language(html: str) -> str:
    """The ISO 639 code that a run takes a page to be in, whether or not the page declares one."""
    from sixway.content.language import language_of
    from sixway.content.units import cut, parse

    tree = parse(html)
    return language_of(tree, [unit.text for unit in cut(tree)])[0]
