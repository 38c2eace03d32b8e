import pytest
from selectolax.lexbor import LexborHTMLParser

from sixway.content.safe_view import safe_view
from sixway.content.selectors import containers
from tests.sample_pages import article

HOSTILE = """<base href="http://a.example/"><meta http-equiv="refresh" content="0;url=/x">
<link rel="dns-prefetch" href="//a.example"><body onload="a()"><script>a()</script>
<p onclick="a()">One <a href="http://a.example" ping="/p">two</a></p>
<img src="/i.png" srcset="/j 2x">
<form action="/f"><button formaction="/g">Three</button></form><iframe srcdoc="x"></iframe>
<svg><image href="/s"/></svg><object data="/o"></object><textarea></p><img src=/t></textarea>"""


@pytest.mark.parametrize("own_styles", [False, True])
def test_nothing_that_runs_or_loads_is_left(own_styles):
    view = safe_view(HOSTILE, [("red", '"><img src=/u>')] * 3, own_styles)
    body = LexborHTMLParser(view).body
    assert view.index("Content-Security-Policy") < view.index("<body>")
    assert {node.tag for node in body.css("*")} <= {"body", "p", "a", "img", "div", "span"}
    assert {name for node in body.css("*") for name in node.attributes} == {"style", "title"}


def test_each_unit_gets_its_own_mark():
    view = LexborHTMLParser(safe_view(article(), [("red", str(n)) for n in range(7)]))
    marked = {node.attributes["title"]: node.text() for node in view.css("span")}
    assert (len(marked), marked["2"]) == (7, "Crane to go")


def test_containers_are_runs_of_units_named_by_the_innermost_element():
    found = [(c.name, c.first, c.last) for c in containers(article())]
    assert found == [("ul", 0, 1), ("article", 2, 5), ("body", 0, 6)]
    assert containers("<div>a<p>b</p>c</div>")[0].last == 2
