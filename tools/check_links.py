#!/usr/bin/env python3
"""Checks the links of a manual: the pages at the top of a folder and under its docs/.

    tools/check_links.py [FOLDER]

FOLDER is a checkout, by default this one, or an installation's share/doc/clprintf2vk. A link must
lead to a file inside it, and an anchor to a heading. Web addresses are not fetched.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

CODE_SPAN = re.compile(r"(`+).*?\1")
# [text](target), and the definition [label]: target.
LINK = re.compile(r"\]\(([^)\s]*)[^)]*\)|^\[[^]]+\]:\s*(\S+)")
HEADING = re.compile(r"#+ +(.*)")


def prose_lines(page: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that lie outside blocks of code."""
    is_code = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif not is_code:
            yield number, line


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to the page's headings."""
    seen: Counter[str] = Counter()
    names = set()
    for _, line in prose_lines(page):
        if heading := HEADING.fullmatch(line):
            title = LINK.sub("", heading[1]).strip().lower()
            name = re.sub(r"[^\w -]", "", title).replace(" ", "-")
            names.add(f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1
    return names


def fault_of(link: str, page: Path, root: Path) -> str | None:
    address = urlsplit(link)
    if address.scheme:
        return None
    target = (page.parent / unquote(address.path)).resolve() if address.path else page
    if not target.exists() or not target.is_relative_to(root):
        return "there is no such file"
    has_anchor = address.fragment and target.suffix == ".md"
    if has_anchor and unquote(address.fragment) not in anchors(target):
        return "there is no such heading"
    return None


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    links = [(page, number, match[1] or match[2] or "")
             for page in sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])
             for number, line in prose_lines(page)
             for match in LINK.finditer(CODE_SPAN.sub("", line))]
    dead = [f"{page.relative_to(root)}:{number}: {link}: {fault}"
            for page, number, link in links if (fault := fault_of(link, page, root))]
    print(*dead, f"{len(links)} links, {len(dead)} dead", sep="\n")
    return 1 if dead or not links else 0


if __name__ == "__main__":
    sys.exit(main())
