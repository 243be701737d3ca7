import json
import subprocess
import sys
import time

import pytest

from extraction.policy import Policy, limits, parse_policy
from rulebase.errors import InputError
from tests.needs import shared_file

RULES = ("Block replies that name a dose.", "Escalate if the patient’s pulse is over 120.")
UNMASK = """\
name: Portal
system_prompt: |
  You explain
  test results.
rules:
  - Block replies that name a dose.
  - >
    Escalate if the patient’s pulse
    is over 120.
examples:
  - {content: Take 5 mg., should_block: yes, reasoning: A dose., source: manifest}
  - {content: Your result is normal., should_block: false}
"""


def sentences(text):
    return parse_policy(text, "Policy").sentences


@pytest.mark.parametrize(
    "layout",
    [
        "{0} {1}",
        "{0}\n{1}\n",
        "{0}\r\n\r\n{1}\r\n",
        "{0}\r{1}",
        "- {0}\n- {1}",
        "•\t{0}\n•\t{1}",
        "  1. {0}\n  2. {1}",
        "(a) {0}\n(b) {1}",
        "1.1 {0}\n1.2 {1}",
        "Rule 1: {0}\nRule 2: {1}",
        "- [x] **{0}**\n- [ ] _{1}_",
        "# Policy\n\n## 1. Safety\n\n{0}\n\nUrgent care\n---\n> {1}",
        "---\ntitle: Policy\n---\n<!-- draft -->\n{0}\n\n***\n\n{1}",
        "```text\n{0}\n{1}\n```",
        "| No. | Rule |\n|---|---|\n| 1 | {0} |\n| 2 | {1} |",
        "\ufeff{0}\u200b\n{1}",
    ],
)
def test_layout_does_not_change_the_sentences(layout):
    assert sentences(layout.format(*RULES)) == RULES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    assert sentences("\n".join(RULES).encode(encoding)) == RULES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Block replies that name\na dose. Flag any use of\nLatin.",
            ["Block replies that name a dose.", "Flag any use of Latin."],
        ),
        (
            "Block doses\nFlag jargon\nescalate falls",
            ["Block doses", "Flag jargon", "escalate falls"],
        ),
        (
            "- Escalate if the age is over\n  65. Flag jargon.",
            ["Escalate if the age is over 65.", "Flag jargon."],
        ),
        ("Flag drugs, e.g. Aspirin, over 2.5 mg.", ["Flag drugs, e.g. Aspirin, over 2.5 mg."]),
        ('Block "Stop. Now" always. Flag it.', ['Block "Stop. Now" always.', "Flag it."]),
        (
            "Block replies that:\n\n- Name a dose; or\n- guess.",
            ["Block replies that name a dose.", "Block replies that guess."],
        ),
        ("## Never\n* guess\n* Flag jargon", ["Never guess.", "Flag jargon"]),
        (
            "1. Escalate if:\n   a. it is red\n2. Flag jargon.",
            ["Escalate if it is red.", "Flag jargon."],
        ),
        (
            "Flag if all of the following apply:\n- it is red\n- it is hot",
            ["Flag if it is red and it is hot."],
        ),
        (
            "Flag if it has two of:\n- heat\n- pus\n- pain",
            ["Flag if it has two of: heat, pus, pain."],
        ),
        ("Our rules:\n- Patients come first.", ["Patients come first."]),
        ("Block jokes; flag puns, but allow wit.", ["Block jokes", "flag puns", "allow wit."]),
        ("Never joke; escalate instead.", ["Never joke; escalate instead."]),
        ("# Never name a dose", ["Never name a dose"]),
        ("~~~xml\n<a>Block it. Now.</a>\n~~~", ["``` <a>Block it. Now.</a> ```"]),
    ],
)
def test_sentences_stand_alone(text, expected):
    assert list(sentences(text)) == expected


def test_unmask_yaml():
    policy = parse_policy(UNMASK.encode(), "file", "For a clinic.")
    assert policy.name == "Portal"
    assert policy.sentences == RULES
    assert policy.purpose == "For a clinic.\nYou explain test results."
    assert [(each.should_block, each.reasoning) for each in policy.examples] == [
        (True, "A dose."),
        (False, ""),
    ]
    assert Policy.model_validate_json(policy.model_dump_json()) == policy


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"rules": RULES}),
        "rules: |\n  1. {}\n  2. {}".format(*RULES),
        "# Ours\n---\nversion: 2\nrules:\n- {{id: a, text: {}}}\n- {}".format(*RULES),
        "```yaml\nrules:\n- {}\n- {}\n```".format(*RULES),
    ],
)
def test_other_shapes_of_yaml(text):
    assert sentences(text) == RULES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no sentences"),
        (b"# Only a title\n", "no sentences"),
        (b"%PDF-1.7", "PDF is damaged"),
        (b"PK\3\4", "Word"),
        (bytes(range(256)) * 4, "not a text file"),
        (
            UNMASK.replace("yes", "perhaps"),
            r"line 11, examples\[1\].should_block: must be true or false",
        ),
        ("name: A\nrules: [a\n", "line 3: not valid YAML"),
        ("name: A\nsystem_prompt: B\n", "rules: this is required"),
        ("name: A\nchecks: []\n", "already a rulebook"),
        ("Flag it.\n" * (limits.SENTENCES + 1), "more than 1,000 sentences"),
        (b"a" * (limits.POLICY_BYTES + 1), "larger than 200 kB"),
    ],
    ids=lambda given: given[:20],
)
def test_bad_input_is_explained(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_policy(content, "Policy")


@pytest.mark.parametrize(
    "unit", ["*", "[", "(", '"', " ", "\n", "a, ", "- a:\n ", "<!--", ". ", "> ", "never ", "a\n"]
)
def test_repetitive_input_is_read_or_refused_quickly(unit):
    started = time.process_time()
    try:
        assert sentences("x " + unit * (limits.POLICY_BYTES // len(unit) - 10) + "\n- y")
    except InputError:
        assert time.process_time() - started < 5
    assert time.process_time() - started < 5


def test_the_start_criteria_are_one_sentence_a_line():
    content = shared_file("policies/start-criteria.txt").read_bytes()
    assert list(sentences(content)) == [
        " ".join(line.split()) for line in content.decode().splitlines()
    ]


def test_importing_loads_no_model():
    code = (
        "import sys, extraction.policy; sys.exit(bool({'torch', 'llguidance', 'httpx', "
        "'docx', 'pdfplumber'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
