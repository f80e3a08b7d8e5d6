from html.parser import HTMLParser

import numpy as np

from aquatwin.reporting import blocks
from aquatwin.reporting.page import Page, write_page
from aquatwin.reporting.plots import MAX_POINTS, Line, thinned, time_series

NAME = '"><script>$\\x$</script>{{ 7 * 7 }}.mp4'


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_a_users_text_stays_text_and_the_page_fetches_nothing(tmp_path):
    mark = blocks.Mark(0.5, NAME)
    parts = [
        blocks.Heading(NAME),
        blocks.Text(NAME),
        blocks.Notice(NAME),
        blocks.Facts([blocks.Fact(NAME, NAME, NAME)]),
        blocks.Table(
            [NAME] * 3, [(NAME, blocks.Badge(NAME, "bad"), blocks.Named(NAME, NAME))], NAME
        ),
        blocks.Pictures([blocks.Picture.of(np.zeros((4, 4, 3), np.uint8), NAME, NAME, NAME)]),
        blocks.Video("", blocks.Picture("", NAME, NAME)),
        blocks.Aside(NAME),
        blocks.Timeline(NAME, NAME, [blocks.Span(0, 1, "good", NAME)], [mark], [mark]),
        blocks.Legend([blocks.Badge(NAME, "good")]),
        time_series(NAME, NAME, [Line(NAME, [0, 1], [1, 2])]),
    ]
    page = Parsed(write_page(tmp_path, Page(NAME, NAME, blocks.Banner("bad", NAME, NAME), parts)))
    assert "script" not in page.tags
    assert NAME in page.texts
    assert [link.partition(":")[0] for link in page.links if ":" in link] == ["data", "data"]


def test_a_long_line_keeps_its_peaks_and_its_gaps():
    y = np.zeros(100_000)
    y[12_345], y[50_000:60_000] = 7.0, np.nan
    x, kept = thinned(np.arange(100_000.0), y)
    assert len(kept) <= MAX_POINTS
    assert np.nanmax(kept) == 7.0
    assert np.isnan(kept[(x >= 50_000) & (x < 60_000)]).all()
