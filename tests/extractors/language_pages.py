"""Small articles in languages that need more than a list of stop words."""

from sixway.inputs import from_text
from tests.sample_pages import article

SENTENCES = {
    "ja": "港の古いクレーンは、長い間使われておらず、さびがひどくなっているため、冬が来る前に"
    "取り壊されることになったと、市の担当者は月曜日の会見で述べました。",
    "ko": "항구의 낡은 크레인은 오랫동안 사용되지 않았고 녹이 심하게 슬었기 때문에 겨울이 오기 "
    "전에 철거될 예정이라고 시청의 담당자가 월요일에 기자들에게 밝혔다.",
    "th": "ปั้นจั่นเก่าที่ท่าเรือจะถูกรื้อถอนก่อนฤดูหนาว เพราะไม่ได้ใช้งานมาหลายปีแล้ว และมีสนิมมากจนอาจล้มได้",
    "hi": "बंदरगाह की पुरानी क्रेन को सर्दियों से पहले हटा दिया जाएगा, क्योंकि यह कई वर्षों से काम में "
    "नहीं आई है और इस पर बहुत जंग लग गया है।",
}


def page_in(language):
    paragraphs = [f"{SENTENCES[language] * 3} {number}" for number in range(3)]
    return from_text(f"{language}.html", article(paragraphs, marked=True, lang=language))


def without_a_registry(monkeypatch, folder):
    """Nothing is installed, and nothing can be."""
    monkeypatch.setenv("SIXWAY_CACHE", str(folder / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(folder / "uv"))
    monkeypatch.setenv("UV_OFFLINE", "1")
