"""One crawl of six sites, sorted by site, in each form that a user can name."""

import io
import json
import tarfile
import zipfile

from tests.sample_pages import PARAGRAPHS, article

SITES = [f"example.{suffix}" for suffix in ("com", "org", "net", "de", "fr", "nl")]


def crawl(per_site):
    """Each page's file name, URL and labelled HTML."""
    for site in SITES:
        for number in range(per_site):
            url = f"https://{site}/{number}"
            texts = [f"{text} It is number {number} of {site}." for text in PARAGRAPHS]
            head = f'<link rel="canonical" href="{url}">'
            yield f"{site}/{number}.html", url, article(texts, marked=True, head=head)


def write_crawl(folder, form, per_site):
    """Write it as a `folder`, `zip`, `tar`, `jsonl` or `warc`, and return its path."""
    path, pages = folder / ("crawl" if form == "folder" else f"crawl.{form}"), crawl(per_site)
    if form == "folder":
        for name, _, html in pages:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(html)
    elif form == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, _, html in pages:
                archive.writestr(name, html)
    elif form == "tar":
        with tarfile.open(path, "w") as archive:
            for name, _, html in pages:
                member = tarfile.TarInfo(name)
                member.size = len(html)
                archive.addfile(member, io.BytesIO(html.encode()))
    elif form == "jsonl":
        lines = [json.dumps({"url": url, "html": html}) for _, url, html in pages]
        path.write_text("\n".join(lines))
    else:
        path.write_bytes("".join(_warc_record(url, html) for _, url, html in pages).encode())
    return path


def _warc_record(url, html):
    body = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
    return (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        "Content-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}\r\n\r\n"
    )
