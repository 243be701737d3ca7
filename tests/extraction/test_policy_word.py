"""Policies in Word files, written with python-docx. The rules are synthetic."""

import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from markdown_it import MarkdownIt

from extraction.policy import limits, parse_policy
from rulebase.errors import InputError

DOSING_POLICY = Path(__file__).with_name("dosing_policy.md").read_text()


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def read(document):
    return parse_policy(saved(document), "Policy")


def with_body(xml):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))
    return document


def run(text, looks=""):
    return f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def typed_in_word(markdown):
    """With Word's own styles for headings and lists."""
    document = docx.Document()
    lists = []
    rows = []
    tokens = MarkdownIt().enable("table").parse(markdown)
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.type.endswith("list_open"):
            style = "List Number" if token.tag == "ol" else "List Bullet"
            lists.append(f"{style} 2" if lists else style)
        elif token.type.endswith("list_close"):
            lists.pop()
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            add_table(document, rows)
        elif token.type == "inline" and opening.tag in ("th", "td"):
            rows[-1].append(token.content)
        elif token.type == "inline" and opening.type == "heading_open":
            document.add_heading(token.content, int(opening.tag[1]) - 1)
        elif token.type == "inline":
            document.add_paragraph(token.content, lists[-1] if lists else None)
    return document


def test_a_policy_reads_alike_in_word_and_markdown():
    document = typed_in_word(DOSING_POLICY)
    document.sections[0].footer.paragraphs[0].text = "Pharmacy department, page 1"
    assert read(document) == parse_policy(DOSING_POLICY, "Policy")


def test_bold_lines_are_headings_ranked_by_size():
    document = docx.Document()
    for text, size in [("Adults", 16), ("Allow tips.", 0), ("Doses", 12), ("Allow doses.", 0)] * 2:
        words = document.add_paragraph().add_run(text)
        if size:
            words.bold = True
            words.font.size = Pt(size)
    assert [each.headings for each in read(document).passages] == [
        ("Adults",),
        ("Adults", "Doses"),
    ] * 2


def test_merged_cells_reach_every_row_and_column_that_they_cover():
    document = docx.Document()
    table = add_table(
        document,
        [
            ["Medicine", "Most in a day", ""],
            ["", "Adults", "Children"],
            ["Painkillers", "", ""],
            ["Paracetamol", "4 g", "2 g"],
            ["", "3 g if frail", ""],
        ],
    )
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (2, 2)), ((3, 2), (4, 2))]:
        table.cell(*first).merge(table.cell(*last))
    passage = read(document).passages[-1]
    assert passage.text == "Paracetamol | 3 g if frail | 2 g"
    assert passage.headings == ("Painkillers",)
    assert passage.lead_ins == ("Medicine | Most in a day, Adults | Most in a day, Children",)


BOX = f"<w:r><w:pict><w:txbxContent><w:p>{run('Block jokes.')}</w:p></w:txbxContent></w:pict></w:r>"
RAISED = '<w:vertAlign w:val="superscript"/>'
UNDERLINED = '<w:u w:val="single"/>'


@pytest.mark.parametrize(
    ("paragraph", "expected", "warning"),
    [
        (
            f"{run('Allow doses')}<w:del>{run(' always')}</w:del><w:ins>{run(' if adult')}</w:ins>",
            ["Allow doses if adult"],
            "tracked changes",
        ),
        (
            f"{run('Flag ')}<w:sdt><w:sdtContent>{run('jargon')}</w:sdtContent></w:sdt>",
            ["Flag jargon"],
            "",
        ),
        (run("Flag jargon.") + BOX, ["Flag jargon.", "Block jokes."], "text box"),
        (run("Flag jargon") + run(" never", "<w:strike/>"), ["Flag jargon"], "struck through"),
        (run("Flag under 10") + run("9", RAISED), ["Flag under 10⁹"], ""),
        (run("Flag ages ") + run("&gt;", UNDERLINED) + run(" 65"), ["Flag ages ≥ 65"], ""),
        (
            f'{run("Flag ages ")}<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>{run(" 65")}',
            ["Flag ages ≥ 65"],
            "",
        ),
        (
            f'{run("Flag ")}<w:r><w:sym w:font="Wingdings" w:char="F0FB"/></w:r>',
            ["Flag \ufffd"],
            "signs could not be read",
        ),
        (
            f"{run('1. Flag jargon')}<w:r><w:br/></w:r>{run('2. Block jokes')}",
            ["Flag jargon", "Block jokes"],
            "",
        ),
    ],
    ids=lambda given: str(given)[:12],
)
def test_what_word_shows_is_read_or_reported(paragraph, expected, warning):
    policy = read(with_body(f"<w:p>{paragraph}</w:p>"))
    assert list(policy.sentences) == expected
    assert [warning in each for each in policy.warnings] == ([True] if warning else [])


def test_a_footnote_stays_with_its_rule_and_a_header_that_may_matter_is_reported():
    document = with_body(
        f'<w:p>{run("Allow doses.")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    )
    note = f'<w:footnote w:id="2"><w:p>{run("The patient must be awake.")}</w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.sections[0].header.paragraphs[0].text = "Adults only"
    policy = read(document)
    assert policy.sentences == ("Allow doses. (The patient must be awake)",)
    assert policy.warnings == ("A page header or footer was left out: “Adults only”.",)


def zipped(name, content=b""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


WIDE_CELL = '<w:tc><w:tcPr><w:gridSpan w:val="60"/></w:tcPr></w:tc>'
WIDE_TABLE = f"<w:tbl><w:tr>{WIDE_CELL * 2_000}</w:tr></w:tbl>"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: saved(docx.Document()), "holds no text"),
        (lambda: saved(docx.Document())[:5000], "damaged"),
        (lambda: zipped("word/document.xml", b"<"), "damaged"),
        (lambda: zipped("word/document.xml", bytes(limits.UNPACKED_TEXT_BYTES + 1)), "unpacks to"),
        (lambda: saved(with_body(WIDE_TABLE)), "100,000 paragraphs, cells"),
        (lambda: saved(with_body(f"<w:p>{run('word ' * 50_000)}</w:p>")), "200,000 characters"),
        (lambda: zipped("xl/workbook.xml"), "a workbook"),
        (lambda: OLD_OFFICE, r"such as \.doc"),
        (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (lambda: b"{\\rtf1 Block jokes.}", "RTF"),
        (lambda: b"\x89PNG\r\n", "picture"),
        (lambda: b"PK\3\4" + bytes(limits.FILE_BYTES), "larger than 20 MB"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained(make, cause):
    with pytest.raises(InputError, match=cause):
        parse_policy(make(), "Policy")
