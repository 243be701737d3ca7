import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulebase import edits
from rulebase.conditions import parse, unparse
from rulebase.errors import InputError
from rulebase.formats.rulebooks import content_hash, from_data, load_file, loads, to_json, to_yaml
from tests.rulebase import generate
from tests.rulebase.samples import MANIFEST, PORTAL

PORTAL_HASH = "d9ca1d8bf32a71ebbfc97336bad8e11ad5adb46930cef2f8c0c129499caa53c0"


@given(generate.rulebooks)
def test_a_rulebook_survives_yaml_and_json(rulebook):
    for text in (to_yaml(rulebook), to_json(rulebook)):
        assert loads(text) == rulebook
        assert content_hash(loads(text)) == content_hash(rulebook)


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))
    | st.sampled_from(["no", "1.10", "null", "<<"])
)
def test_any_text_survives_as_a_choice(text):
    choice = text if text.strip() else f"x{text}"
    quoted = choice.replace("\\", "\\\\").replace('"', '\\"')
    fact = {"means": choice, "type": "choice", "choices": [choice], "assume": choice}
    rulebook = from_data({"facts": {"c": fact}, "safe": [{"id": "s", "when": f'c == "{quoted}"'}]})
    assert loads(to_yaml(rulebook)) == rulebook == loads(to_json(rulebook))


def test_a_hash_is_pinned_and_ignores_defaults_and_spelling():
    respelled = PORTAL.replace("assume: no", "assume: FALSE, type: yes_no").replace(
        "age < 12", "(age<12.0)"
    )
    assert content_hash(loads(PORTAL)) == PORTAL_HASH
    assert (
        content_hash(
            loads(respelled.replace("outcome: block", "outcome: block\n    if_unsure: escalate"))
        )
        == PORTAL_HASH
    )
    assert content_hash(loads(PORTAL.replace("age < 12", "age <= 12"))) != PORTAL_HASH


def test_yaml_does_not_retype_names_choices_or_numbers():
    rulebook = loads(
        "facts:\n  no: {means: N, type: choice, choices: [no, yes, 010], assume: no}\n"
        "  x: {means: X, type: number, min: 0, max: 0.100000000000000001, decimals: 18}\n"
        "checks: [{id: 1.10, trigger: true, outcome: flag}]"
    )
    assert rulebook.facts["no"].choices == ("no", "yes", "010")
    assert rulebook.facts["no"].assume == "no"
    assert rulebook.facts["x"].span == (0, 10**17 + 1)
    assert rulebook.checks[0].id == "1.10"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("critical: true", "criticl: true", "line 26, checks[meningitis].criticl: unknown key"),
        (
            "critical: true",
            "critical: true\n    critical: false",
            "line 27: the key “critical” is a duplicate",
        ),
        ("id: labels", "id: amounts", "checks[amounts].id: the id “amounts” is a duplicate"),
        (
            "trigger: stiff_neck",
            "trigger: stif_neck",
            "“stif_neck” is not a declared fact or term; did you mean “stiff_neck”?",
        ),
        ("age < 12 or", "at_risk or", "terms form a cycle: at_risk → at_risk"),
        ("outcome: escalate}", "outcome: escalate, overrides: [labels]}", "overrides form a cycle"),
        (
            "overrides: [amounts]",
            "overrides: [meningitis]",
            "is critical, so it cannot be overridden",
        ),
        ("outcome: allow,", "outcome: allow, critical: true,", "an allow check cannot be critical"),
        ("age < 12 or", "age or", "“age” is a number, so it must be compared"),
        ("age < 12 or", "care == 'ward' or", "“ward” is not one of the choices"),
        ("age < 12 or", "care > 1 or", "“care” is a choice"),
        ("age < 12 or", "age * age > 1 or", "one side of * must be a plain number"),
        ("age < 12 or", "age < < 12 or", "terms.at_risk.when: “<” is not expected at character 7"),
        ("age < 12 or", "not " * 60 + "true or", "nested more than 50 deep"),
        ("max: 110", "max: 110.5", "`max` has more than 0 decimals"),
        ("max: 110", "max: 110, assume: 111", "cannot assume “111”"),
        ("(mg|ml)", "(mg|ml", "the pattern cannot be used"),
        ("(mg|ml)", "(a{9999}){9999}", "more than 100,000 repeats"),
        ("format: 1", "format: 2", "reads format 1, not 2"),
        ("format: 1", "if_suspect: flag", "must be escalate or block"),
        ("at_least: escalate", "at_least: hold", "not “hold”"),
        ("{gives_amount: yes,", "{gives: yes,", "“gives” is not a declared fact"),
        ("safe:", "safe: [", "not valid YAML or JSON"),
    ],
)
def test_an_error_says_where_and_why(old, new, message):
    with pytest.raises(InputError) as raised:
        loads(PORTAL.replace(old, new))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "a",\n"name": "b"}', "line 2: the key “name” is a duplicate"),
        ("a: &a [*a]", "aliases"),
        (
            "k0: &k0 [x, x]\n"
            + "\n".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}, *k{n}]" for n in range(20)),
            "aliases",
        ),
        ("[" * 100_000, "nest"),
        ('{"a":' * 100_000, "nested more than 30 deep"),
        ("", "this is not a rulebook"),
        ("x" * 6_000_000, "larger than 5 MB"),
    ],
    ids=range(7),
)
def test_hostile_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_file(io.BytesIO(text.encode()))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_rulebook_reads_alike_in_any_usual_encoding(encoding):
    assert load_file(io.BytesIO(PORTAL.replace("\n", "\r\n").encode(encoding))) == loads(PORTAL)


@given(
    st.lists(
        st.sampled_from(
            [*'ab()[]<*+-,"1.\\é', " and ", " or ", "not ", " in ", "==", "at_least(", "worth("]
        )
    ).map("".join)
)
def test_the_parser_gives_a_tree_or_a_clear_error(text):
    try:
        tree = parse(text)
    except ValueError:
        return
    assert parse(unparse(tree)) == tree


@given(generate.rulebooks)
def test_renaming_a_fact_and_back_changes_nothing(rulebook):
    renamed = edits.with_name_changed(rulebook, "f0", "other")
    assert "f0" not in to_json(renamed)
    assert edits.with_name_changed(renamed, "other", "f0") == rulebook


def test_the_users_of_a_fact_are_listed():
    users = edits.users_of(loads(PORTAL), "facts", "stiff_neck")
    assert set(users) == {
        ("checks", "meningitis"),
        ("guarantees", "neck"),
        ("guarantees", "neck-worse"),
        ("examples", "toddler"),
    }


def test_a_manifest_is_case_sensitive_unless_flagged_and_survives_export():
    rulebook = loads(MANIFEST)
    lessons, trade = (rulebook.facts[name].read for name in ("allow_lessons", "block_trade_word"))
    assert [
        lessons.search({"reply": text})[0] for text in ("One\nLesson", "lesson", "Lesson\ntoday")
    ] == [
        True,
        False,
        False,
    ]
    assert trade.search({"reply": "BUY"})[0]
    assert loads(PORTAL).facts["gives_amount"].read.search({"reply": "5\u00a0ml"})[0]
    assert loads(to_yaml(rulebook)) == rulebook


def test_a_manifest_as_unmask_writes_it_has_sources_and_may_wait_a_minute():
    written = MANIFEST.replace("reason: News", "reason: News, source: manifest")
    assert loads(written) == loads(MANIFEST)
    rulebook = loads(written.replace("seconds: 0.2", "seconds: 60.0"))
    assert {fact.reader.timeout_seconds for fact in rulebook.facts.values()} == {60}
    with pytest.raises(InputError, match=r"match_timeout_seconds.*60"):
        loads(written.replace("seconds: 0.2", "seconds: 61"))


def test_a_manifests_error_names_its_rule():
    with pytest.raises(InputError, match=r"line 9, rules\[block-trade-word\].*cannot be used"):
        loads(MANIFEST.replace("(buy|sell)", "(buy"))
