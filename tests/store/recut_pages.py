"""Pages that the release cut in another way. It imports nothing, so that both versions can."""

FIRST = (
    "When we started to keep bees on the roof of the library we did not think that they would find "
    "enough to eat, but it turns out that a town has more flowers in it than a field does, and "
    "they are spread over more of the year than they are in the country."
)
LAST = (
    "The first harvest was so much larger than we had expected that we had to borrow jars from the "
    "café downstairs, and there was still some left over for the staff after all of the volunteers "
    "had been given their share of it at the end of the summer."
)
GERMAN = (
    "Die Stadtbücherei wird vom nächsten Monat an auch am Sonntag geöffnet sein, weil viele Leute, "
    "die die ganze Woche arbeiten und sonst nicht kommen können, schon seit langer Zeit darum "
    "gebeten haben und der Rat es nun endlich beschlossen hat."
)
CODE = ["import csv", "rows = load()", "show(rows)"]


def page(title, body, marked=False, before=""):
    keep, drop = (f' data-unit="{label}"' * marked for label in ("article", "boilerplate"))
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body{drop}>{before}'
        f'<nav><ul><li><a href="/">Front</a></li></ul></nav><article{keep}><h1>{title}</h1>{body}'
        "</article><footer><p>Share</p></footer></body></html>"
    )


def moving(title, marked=False):
    """Every position moves, a block loses its line numbers, and two texts gain a twin."""
    lines = "".join(f'<span class="ln">{n}</span><span>{c}\n</span>' for n, c in enumerate(CODE, 1))
    body = f"<p>{FIRST}</p><pre><code>{lines}</code></pre><p>Share</p><p>{LAST}</p>"
    hidden = "<template><p>Share</p><p>Sign up to our letter today</p></template>"
    return page(title, body, marked, hidden)


def still(title, marked=False):
    return page(title, f"<p>{FIRST}</p><p>{LAST}</p>", marked)


def mistaken(title):
    """It says that it is in English."""
    return page(title, "".join(f"<p>{GERMAN} Das war der {n}. Punkt.</p>" for n in (1, 2, 3)))
