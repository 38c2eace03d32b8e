"""How much Sixway will read. docs/pages.md and docs/addresses.md state each of these."""

MB = 1 << 20

PAGE_BYTES = 32 * MB
# One JSON line, one JSON file or one MHTML file: escapes and images make these larger than a page.
RECORD_BYTES = 128 * MB
PREDICTIONS_BYTES = 1024 * MB

ARCHIVE_BYTES = 16 * 1024 * MB
ARCHIVE_ENTRIES = 200_000
ARCHIVE_DEPTH = 3
# A file may unpack to this many times its size, or to the allowance if that is more.
# Real pages compress 4 to 20 times.
EXPANSION = 200
EXPANSION_ALLOWANCE = 512 * MB

# In one JSON Lines or WARC file. Past the first, notices are counted; past the second, we stop.
NOTICES_PER_FILE = 100
BAD_LINES_IN_A_ROW = 10_000

ADDRESSES = 100_000
ADDRESS_LENGTH = 8000
REDIRECTS = 10
ROBOTS_BYTES = MB // 2
CONNECT_SECONDS = 10
REQUEST_SECONDS = 30

HOSTS_AT_ONCE = 64
HOST_GAP_SECONDS = 0.5
# Each "too many requests" doubles a host's gap, up to this.
BUSY_GAP_SECONDS = 4
BUSY_TRIES = 3
HOST_FAILURES = 3
# For a Crawl-delay or a Retry-After. A host that asks for more is left alone.
WAIT_SECONDS = 120

SITEMAP_BYTES = 50 * MB
SITEMAP_ENTRIES = 200_000
SITEMAP_TAGS = 3_000_000
SITEMAP_SAMPLE = 100
# Of one index. Past the first number, more are read only while the sample lacks pages.
SITEMAPS_READ = 20
SITEMAPS_AT_MOST = 500


def in_words(size: int) -> str:
    """Return a number of bytes as a message gives it, such as `32 MB`."""
    return f"{size / (1024 * MB):.3g} GB" if size >= 1000 * MB else f"{size / MB:.3g} MB"
