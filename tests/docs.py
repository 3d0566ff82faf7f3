"""The manual's links lead somewhere, and what it quotes from a file is in that file."""

import os
import re
import unittest
from pathlib import Path

ROOT = Path(os.environ.get("MANUAL_ROOT", Path(__file__).resolve().parents[1])).resolve()
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("studies/**/*.md")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    found = set()
    for title in re.findall(r"(?m)^#+ (.*)", prose(page)):
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        found.add(anchor + "-1" if anchor in found else anchor)
    return found


class Manual(unittest.TestCase):
    def test_links(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, link=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors(path))

    def test_the_readme_lists_every_page(self):
        listed = {path for path, _ in links(ROOT / "README.md")}
        self.assertEqual(set(ROOT.glob("docs/**/*.md")) - listed, set())

    def test_quotes(self):
        """A block is a quote if a link to its file and a colon stand before it."""
        quote = r"(?s)\]\(([^)\s]+\.(?:hpp|cpp|cuh|cu))\):\n\n```cpp\n(.*?)```"
        quotes = [(page, *found) for page in PAGES for found in re.findall(quote, page.read_text())]
        self.assertGreater(len(quotes), 8)
        for page, path, text in quotes:
            with self.subTest(page=page.name, quotes=path):
                self.assertIn(text, (page.parent / path).read_text())


unittest.main()
