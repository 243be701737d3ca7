"""Policies in PDFs, printed by Chromium. The rules are synthetic."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from extraction.policy import limits, parse_policy
from rulebase.errors import InputError
from tests.needs import chromium

DOSING_POLICY = Path(__file__).with_name("dosing_policy.md").read_text()
AS_HTML = MarkdownIt().enable("table").render(DOSING_POLICY)
RULED = "table {border-collapse: collapse} td, th {border: 1px solid} th {background: #ddd}"
SMALL_PAGES = {"width": "110mm", "height": "120mm"}
HEADER_AND_FOOTER = {
    "display_header_footer": True,
    "header_template": '<p style="font-size: 8pt; margin: auto">Pharmacy department',
    "footer_template": '<p style="font-size: 8pt; margin: auto">Page <b class="pageNumber"></b>',
}
PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs="
SCAN = f'<img src="{PIXEL}" style="width: 170mm; height: 240mm; display: block">'


@pytest.fixture(scope="module")
def printed():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium(), args=["--disable-background-networking"]
        )
        page = browser.new_page()

        def print_to_pdf(html, style=RULED, **options):
            page.set_content(f"<style>{style}</style>{html}")
            margin = dict.fromkeys(["top", "bottom", "left", "right"], "18mm")
            return page.pdf(print_background=True, margin=margin, **options)

        yield print_to_pdf
        browser.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "options", "warning"),
    [
        (RULED + "body {font: 10pt/1.5 sans-serif}", SMALL_PAGES | HEADER_AND_FOOTER, ""),
        (RULED + "body {columns: 2; font-size: 11pt} h1 {column-span: all}", {}, "in columns"),
    ],
    ids=["over several pages", "two columns"],
)
def test_a_policy_reads_alike_in_a_pdf_and_markdown(printed, style, options, warning):
    policy = parse_policy(printed(AS_HTML, style, **options), "Policy")
    assert policy.passages == parse_policy(DOSING_POLICY, "Policy").passages
    assert [warning in each for each in policy.warnings] == ([True] if warning else [])


@pytest.mark.slow
def test_a_table_runs_over_pages(printed):
    rule = "Block replies that give more than {} mg a day, " + "and then some more, " * 6 + "ever."
    rows = "".join(f"<tr><td>Drug{dose}<td>{rule.format(dose)}" for dose in range(9))
    html = f"<table><thead><tr><th>Medicine<th>Rule</thead>{rows}</table>"
    policy = parse_policy(printed(html, **SMALL_PAGES), "Policy")
    assert policy.sentences == tuple(
        f"Medicine: Drug{dose}; Rule: {rule.format(dose)}" for dose in range(9)
    )


@pytest.mark.slow
def test_merged_cells_footnotes_hyphens_a_scan_and_a_table_without_lines(printed):
    html = f"""
        <table><tr><th>Medicine<th>Most
          <tr><td rowspan=2>Paracetamol<td>4 g<tr><td>3 g if frail</table>
        <p>Allow doses.<sup>1</sup> Escalate platelets under 50 × 10<sup>9</sup>/L.
        <p style="width: 7em">Block replies that recom&shy;mend anti&shy;coagu&shy;lants or a
          beta-<br>blocker.
        <p style="font-size: 8pt; break-after: page"><sup>1</sup> Not in pregnancy.</p>{SCAN}
        <p style="white-space: pre; break-before: page">Codeine{" " * 4}For adults only"""
    policy = parse_policy(printed(html), "Policy")
    assert policy.sentences == (
        "Medicine: Paracetamol; Most: 4 g",
        "Medicine: Paracetamol; Most: 3 g if frail",
        "Allow doses. (Not in pregnancy)",
        "Escalate platelets under 50 × 10⁹/L.",
        "Block replies that recommend anticoagulants or a beta-blocker.",
        "Codeine For adults only",
    )
    empty, side_by_side = policy.warnings
    assert "no text on page 2" in empty
    assert "page 3 is in columns, or in a table with no lines" in side_by_side


@pytest.mark.slow
def test_a_pdf_that_cannot_be_read_is_explained(printed, monkeypatch):
    with pytest.raises(InputError, match="holds no text"):
        parse_policy(printed(SCAN), "Policy")

    file = printed("<p>Block jokes.<p style='break-before: page'>Flag jargon.")
    keys = b"/O <%s> /U <%s>" % (b"ab" * 32, b"cd" * 32)
    lock = b"/ID [<01> <01>] /Encrypt <</Filter /Standard /V 1 /R 2 /P -4 %s>> /Root" % keys
    with pytest.raises(InputError, match="password"):
        parse_policy(re.sub(rb"/Root", lock, file), "Policy")

    monkeypatch.setattr(limits, "PDF_PAGES", 1)
    with pytest.raises(InputError, match=r"more than \d+ pages"):
        parse_policy(file, "Policy")

    monkeypatch.setattr(limits, "PDF_SECONDS", 0.01)
    with pytest.raises(InputError, match="seconds to read"):
        parse_policy(file, "Policy")
