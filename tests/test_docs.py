import re

from rulebase.formats.rulebooks import loads
from rulebase.proof.prover import prove
from tests.needs import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_the_references_rulebook_proves_clean():
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "rulebook.md").read_text(), re.DOTALL)[1]
    assert prove(loads(text)).findings == []


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                assert anchor.replace("-", " ") in map(
                    str.lower, re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                )
