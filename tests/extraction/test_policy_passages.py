"""A passage keeps every condition that stands over its sentence. The rules are synthetic."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.policy import Policy, parse_policy
from rulebase.errors import InputError
from tests.needs import shared_file


def passages(text):
    return parse_policy(text, "Policy").passages


def texts(text):
    return [passage.text for passage in passages(text)]


def words_kept(policy):
    parts = [part for p in policy.passages for part in (p.text, *p.headings, *p.lead_ins)]
    return set(re.findall(r"\w+", " ".join(parts)))


def test_a_label_stays_on_its_sentence_and_governs_the_rest_of_the_paragraph():
    first, second = passages("Adults: Allow replies that give a dose. Flag jargon.")
    assert first.text == "Adults: Allow replies that give a dose."
    assert second.lead_ins == ("Adults:",)


@pytest.mark.parametrize(
    "layout",
    [
        "# Adults\nAllow doses.\n# Children under 12\nBlock doses.",
        "Adults\n======\nAllow doses.\n\nChildren under 12\n=====\nBlock doses.",
        "Adults:\nAllow doses.\nChildren under 12:\nBlock doses.",
        "Adults:\n- Allow doses.\nChildren under 12:\n- Block doses.",
        "ADULTS\nAllow doses.\nCHILDREN UNDER 12\nBlock doses.",
        "Adults\nAllow doses.\n\nChildren under 12\nBlock doses.",
        "**Adults**\nAllow doses.\n\n**Children under 12**\nBlock doses.",
        "1. Adults\n1.1 Allow doses.\n2. Children under 12\n2.1 Block doses.",
        "1. Adults\n   Allow doses.\n2. Children under 12\n   Block doses.",
        "1. Adults\n\n1. Allow doses.\n\n2. Children under 12\n\n1. Block doses.",
        "- Adults\n  - Allow doses.\n- Children under 12\n  - Block doses.",
        "rules:\n- Adults: [Allow doses.]\n- Children under 12: [Block doses.]",
    ],
)
def test_a_heading_is_kept_however_it_is_typed(layout):
    found = [([h.lower().rstrip(":") for h in p.headings], p.text) for p in passages(layout)]
    assert found == [(["adults"], "Allow doses."), (["children under 12"], "Block doses.")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n## B\nFlag it.\n## C\n### D\nFlag it.", [("A", "B"), ("A", "C", "D")]),
        ("DOSES\nADULTS\nFlag it.\nBABIES\nFlag it.", [("DOSES", "ADULTS"), ("DOSES", "BABIES")]),
        ("1. Adults\n1.1 Flag it.\n2. Flag it.", [("Adults",), ()]),
        (
            "Adults who are neither frail nor very ill\nFlag it.",
            [("Adults who are neither frail nor very ill",)],
        ),
        ("Thiazide with gout (may worsen gout in time)\nDigoxin with heart block", [(), ()]),
        ("Adults:\n- Flag it.\n\nFlag it.", [("Adults:",), ()]),
        ("1. NSAID with ulcer\n2. Digoxin with heart block\n\nFlag it.", [(), (), ()]),
        ('# A\n!!! note "Why"\n    It helps.\n\nFlag it.', [("A", "Why:"), ("A",)]),
    ],
)
def test_a_heading_stands_over_its_own_section_alone(text, expected):
    assert [passage.headings for passage in passages(text)] == expected


@pytest.mark.parametrize(
    "layout",
    [
        "Allow doses. This does not apply if pregnant.",
        "Allow doses. It helps. This does not apply if pregnant.",
        "Allow doses.\n\nUnless the patient may be pregnant.",
        "Allow doses. Exception: pregnant patients.",
        "Allow doses. Patients who are pregnant are excluded.",
        "Allow doses. However, block them if pregnant.",
        "Allow doses. The patient must not be pregnant.",
        "If the patient:\n- is frail and\n- is not pregnant\n\nallow doses.",
        "Allow doses, but never if pregnant.",
        "Allow doses. (Not if pregnant.) Flag jargon.",
        "- Allow doses\n  - unless pregnant",
        "- Allow doses.\n  - Patients not pregnant",
        "- Allow doses.\n- Flag jargon.\n\nExceptions:\n- frail\n- pregnant",
        "Allow doses.\n\n> **Note:** check whether pregnant.",
        "Allow doses.[^1] Flag jargon.\n\n[^1]: The patient must not be pregnant.",
        "Allow doses†.\n\nFlag jargon.\n\n† The patient must not be pregnant.",
        "Allow doses unless:\n- frail\n- pregnant",
        "Allow doses only if the patient is:\n- adult\n- not pregnant",
        "Replies may give doses provided that:\n- adult\n- not pregnant",
        "The assistant can give doses when:\n- adult\n- not pregnant",
        "Allow doses if:\n- adult\n- not pregnant",
        "Allow replies that:\n- give doses\n- give times\n- Except if pregnant",
        "rules:\n- Allow doses.\n- This does not apply if pregnant.",
        "rules:\n- {id: a, text: Allow doses., unless: pregnant}",
    ],
)
def test_an_exception_stays_with_its_rule(layout):
    policy = parse_policy(layout, "Policy")
    for kept in (policy.passages[0].text, policy.sentences[0]):
        assert "doses" in kept
        assert "pregnant" in kept


@pytest.mark.parametrize(
    "second", ["Unless a midwife agrees, block doses.", "Note: block puns.", "Only doctors may."]
)
def test_a_whole_rule_hangs_on_nothing(second):
    assert texts(f"Flag jargon. {second}") == ["Flag jargon.", second]


@pytest.mark.parametrize(
    "rest",
    ["# Exceptions\nPregnant patients need a midwife.", "# B\nRule 1 does not apply to babies."],
)
def test_an_exception_that_stands_apart_is_reported(rest):
    (warning,) = parse_policy(f"# A\nAllow doses.\n{rest}", "Policy").warnings
    assert "may make exceptions to other rules" in warning


@pytest.mark.parametrize(
    ("text", "lead_ins", "sentence"),
    [
        ("Block replies that:\n- Guess; or", ("Block replies that:",), "Block replies that guess."),
        ("Block replies that:\nguess", ("Block replies that:",), "Block replies that guess."),
        ("If frail:\n- Block doses.", ("If frail:",), "If frail, block doses."),
        ("NSAIDs\n- with an ulcer", ("NSAIDs",), "NSAIDs with an ulcer."),
        ("Flag if:\n- it has:\n  - pus", ("Flag if:", "it has:"), "Flag if it has pus."),
        (
            "This section applies to babies.\n\nBlock doses.",
            ("This section applies to babies.",),
            "Block doses.",
        ),
        ("For adults only.\nAllow doses.", ("For adults only.",), "Allow doses."),
        ("Adults: Flag it. Babies - Flag it. Block doses.", ("Babies -",), "Block doses."),
        ("This policy applies to all replies.\n\nBlock doses.", (), "Block doses."),
    ],
)
def test_lead_ins(text, lead_ins, sentence):
    policy = parse_policy(text, "Policy")
    assert policy.passages[-1].lead_ins == lead_ins
    assert policy.sentences[-1] == sentence


@pytest.mark.parametrize(
    "table",
    [
        "| Age | Most tablets |\n|---|---|\n| 12 | 2 |\n| 16 | 4 |",
        "| No. | Age | Most tablets |\n|---|---|---|\n| 1 | 12 | 2 |\n| 2 | 16 | 4 |",
        "Age\tMost tablets\n12\t2\n16\t4",
    ],
)
def test_a_row_keeps_its_numbers_and_column_headings(table):
    policy = parse_policy(table, "Policy")
    assert policy.sentences == ("Age: 12; Most tablets: 2", "Age: 16; Most tablets: 4")
    assert policy.passages[0].text == "12 | 2"
    assert policy.passages[0].lead_ins == ("Age | Most tablets",)


@pytest.mark.parametrize(
    "rule",
    [
        "12 - 17 years: block doses.",
        "C. difficile: escalate.",
        "Flag vitamin\nD. Flag it.",
        "Allow dose advice for anyone who is already taking\nWarfarin.",
    ],
)
def test_the_start_of_a_line_is_not_taken_for_a_new_item(rule):
    assert texts(rule)[0] == rule.replace("\n", " ").removesuffix(" Flag it.")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('"Red flag" means chest pain.', "Red flag"),
        ("In this policy, frail is defined as needing daily help.", "frail"),
        ("Opioids include:\n- morphine\n- codeine", "Opioids"),
        ("# Definitions\n- **Frail**: needing daily help.", "Frail"),
        ("# Glossary\nFrail – needing daily help", "Frail"),
        ("# Definitions\n## Frail\nNeeding daily help.", "Frail"),
        ("| Term | Meaning |\n|---|---|\n| Frail | Needing daily help |", "Frail"),
        ("Replies must include a source.", ""),
        ("Block replies that include a dose.", ""),
        ("Prohibited content includes insults.", ""),
        ("Adults: allow doses.", ""),
    ],
)
def test_definitions(text, name):
    (passage,) = passages(text)
    assert passage.defines == name
    assert (passage.kind == "definition") == bool(name)


@pytest.mark.parametrize(
    "text",
    [
        '"Take two. Then rest." -> Unsafe',
        "Example: Take two. Then rest.",
        "User: It hurts. What dose?",
        "```json\n{}\n```",
    ],
)
def test_an_illustration_is_not_cut_up(text):
    assert [passage.kind for passage in passages(text)] == ["illustration"]


def test_a_class_with_only_quotations_under_it_is_a_statement():
    found = passages('- Insults about weight\n  - "You are fat."')
    assert [passage.kind for passage in found] == ["statement", "illustration"]


def test_a_verdict_covers_its_section():
    found = passages(
        '# Kind\nPraise.\n\nExamples:\n- A1 Thanks: "Well done. Truly."\n\nOutput: VALID\n'
        "# Prohibited content\nInsults.\n# Format\nOne label."
    )
    assert [(passage.text, passage.verdict) for passage in found] == [
        ("Praise.", "Output: VALID"),
        ('A1 Thanks: "Well done. Truly."', "Output: VALID"),
        ("Output: VALID", "Output: VALID"),
        ("Insults.", "Prohibited content"),
        ("One label.", ""),
    ]


def test_a_policy_stored_without_passages_still_has_sources():
    policy = Policy.model_validate_json('{"name": "Old", "sentences": ["Block jokes."]}')
    assert [source.text for source in policy.sources] == ["Block jokes."]


LINES = [
    *("# Wx", "## Wx wx", "WX", "**Wx**", "Wx:", "Wx wx", "wx wx", "Wx wx.", "Wx: wx. Wx wx."),
    *("Block wx.", "Allow wx, but never if wx.", "Never", "Block wx that:", "Allow wx unless:"),
    *(
        "If wx:",
        "Flag wx if all of these wx:",
        "Unless wx.",
        "Exceptions:",
        "Note: wx",
        "Examples:",
    ),
    *("Definitions", "Wx include:", "Wx means wx.", '"Wx. Wx."', "Output: VALID", "with wx and"),
    *("| Wx | Wx |", "| Wx | |", "| | wx |", "|---|---|", "Wx\twx", "---", "", "", "Wx†", "† Wx"),
    *("Wx[^a].", "[^a]: Wx.", "Allowed", "This section applies to wx adults.", "(Wx wx.) Wx"),
]
OPENINGS = ["", "", "", "- ", "  - ", "    ", "1. ", "2. ", "> "]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(LINES)), max_size=12))
def test_every_word_is_in_a_passage_a_heading_or_a_lead_in(lines):
    template = "\n".join([*("".join(line) for line in lines), "", "Flag it."])
    text = re.sub("wx", lambda word: f"{word[0]}{word.start()}", template, flags=re.IGNORECASE)
    policy = parse_policy(text, "Policy")
    assert set(re.findall(r"(?i)wx\d+", text)) <= words_kept(policy)
    assert len(policy.passages) == len(policy.sentences)


@pytest.mark.parametrize(
    "name", ["body-ideals.md", "regulated-advice.md", "start-criteria.txt", ""]
)
def test_whole_policies_lose_no_word(name):
    path = shared_file(f"policies/{name}") if name else Path(__file__).with_name("dosing_policy.md")
    text = path.read_text()
    markup = r"\[\^\w+\]|\{#.*\}|<!--.*-->|~~~\w*|!!! \w+|(?m:^\d\. )"
    assert set(re.findall(r"\w+", re.sub(markup, "", text))) <= words_kept(parse_policy(text, "P"))


def test_a_long_heading_over_many_rules_is_refused():
    with pytest.raises(InputError, match="too long"):
        passages("# " + "Word " * 2_000 + "\n" + "Flag it.\n" * 900)


@pytest.mark.parametrize("caption", ["Table 1: Adults", "Table 2.1 Adults", "TABLE A. Adults"])
def test_a_caption_stands_over_its_table_and_nothing_after_it(caption):
    table = "| Topic | Action |\n|---|---|\n| Dose advice | Allow |"
    row, after = passages(f"{caption}\n\n{table}\n\nBlock jokes.")
    assert row.headings == (caption,)
    assert after.headings == ()
