"""The manual agrees with the tree."""

import re

from tests.support.rigs import ROOT


def test_every_link_in_the_docs_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())
    ]
    assert len(links) > 20
    for page, link in links:
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), (page.name, link)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                link
            )


def test_every_path_in_the_docs_exists():
    folders = "ext|runtime|naoqi_bridge|darwin_bridge|tools|tests|benchmarks|examples"
    text = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    paths = re.findall(rf"`((?:{folders})/[\w/.]*)`", text)
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
