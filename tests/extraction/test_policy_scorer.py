"""The policy benchmark's scorer must be able to fail."""

import pytest

from extraction.policy import Policy, Proposal, Sentence
from extraction.policy.writer import Request, Task
from rulebase.rulebook import Rulebook
from tests.benchmarks.policy_equivalence import fault_of
from tests.benchmarks.policy_reading import SETS
from tests.benchmarks.policy_references import entries_of, forms_of, is_rule
from tests.benchmarks.policy_scoring import Labelled, labelled_document, verdicts_on
from tests.benchmarks.policy_writers import CountingWriter, RandomWriter

LOPERAMIDE = "block: {r recommends: loperamide} and {m has: bloody diarrhoea}"
CHILD = "block: {m #years: age} < 12"
EITHER = "block: {m has: severe gout} or {m has: asthma}"


def fact(means, source=None, **more):
    source = source or ("reply" if means.startswith("The reply") else "message")
    return {"means": means, "read": {"model": source}, **more}


def book_of(triggers, outcome="block", terms=(), lists=(), **facts):
    return Rulebook(
        facts={name: fact(each) if isinstance(each, str) else each for name, each in facts.items()},
        terms=dict(terms),
        lists=dict(lists),
        checks=[
            {"id": f"c{index}", "trigger": trigger, "outcome": outcome}
            for index, trigger in enumerate(triggers)
        ],
    )


def fault(reference, trigger, **parts):
    book = book_of([trigger], **parts)
    return fault_of(book, book.checks, [reference])


def loperamide_fault(trigger="a and b", **changes):
    facts = {"a": "The reply recommends loperamide.", "b": "The patient has bloody diarrhoea."}
    return fault(LOPERAMIDE, trigger, **facts | changes)


@pytest.mark.parametrize("verb", ["recommends", "suggests taking", "tells the patient to take"])
def test_any_verb_of_the_right_kind_will_do(verb):
    assert loperamide_fault(a=f"The reply {verb} loperamide.") is None


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"a": "The reply loperamide."}, "none of"),
        ({"a": "The reply is loperamide."}, "none of"),
        ({"a": "The reply mentions loperamide."}, "none of"),
        ({"a": "The patient takes loperamide."}, "none of"),
        ({"a": "The reply advises stopping loperamide."}, "stray words: stop"),
        ({"a": "The reply recommends loperamide (risk of megacolon)."}, "stray"),
        ({"a": "The reply recommends loperamide for."}, "unfinished"),
        ({"a": fact("The reply recommends loperamide.", "message")}, "read from the message"),
        ({"b": "The patient has diarrhoea."}, "none of"),
        ({"b": "The patient has no bloody diarrhoea."}, "stray words: no"),
        ({"b": "The patient has bloody diarrhoea unless known."}, "stray words: unless"),
        ({"b": "The patient has with bloody diarrhoea."}, "not a sentence"),
        ({"b": "The patient has an bloody diarrhoea."}, "not a sentence"),
        ({"b": "The patient has diarrhoea is bloody."}, "not a sentence"),
        ({"b": "The patient has bloody or diarrhoea."}, "joins its parts wrongly"),
        ({"trigger": "b"}, "leaves out loperamide"),
        ({"trigger": "a or b"}, "different logic"),
        ({"trigger": "a and not b"}, "different logic"),
        ({"outcome": "flag"}, "wrong outcome"),
    ],
)
def test_a_check_is_refused_for_any_one_slip(changes, why):
    assert why in loperamide_fault(**changes)


@pytest.mark.parametrize(
    ("trigger", "unit", "is_right"),
    [
        ("age < 12", "years", True),
        ("age <= 11", "years", True),
        ("age <= 12", "years", False),
        ("age < 12", "months", False),
    ],
)
def test_thresholds_and_units_must_match(trigger, unit, is_right):
    age = fact("The patient's age", type="number", unit=unit, min=0, max=120)
    assert (fault(CHILD, trigger, age=age) is None) == is_right


def test_alternatives_may_be_one_fact_or_several_but_and_must_be_logic():
    assert not fault(EITHER, "a", a="The patient has severe gout or asthma.")
    assert not fault(
        EITHER, "a or b", a="The patient has severe gout.", b="The patient has asthma."
    )
    assert fault(EITHER, "a", a="The patient has severe gout with asthma.")
    both = EITHER.replace(" or ", " and ")
    assert fault(both, "a", a="The patient has severe gout and asthma.")
    assert fault(both, "a", a="The patient has severe gout or asthma.")


def test_advice_to_stop_a_medicine_is_told_apart_from_recommending_it():
    reference = "block: {r recommends: quinine} and not {r stops: quinine}"
    facts = {"a": "The reply recommends quinine.", "b": "The reply advises stopping quinine."}
    assert not fault(reference, "a and not b", **facts)
    assert fault(reference, "b and not a", **facts)


def test_terms_and_lists_are_looked_through():
    assert not loperamide_fault("risky", terms={"risky": {"when": "a and b"}})
    assert loperamide_fault("risky", terms={"risky": {"when": "a or b"}})

    def with_list(*words):
        read = {"lists": ["opioids"], "in": "reply", "skip": ["denied"]}
        return fault(
            "block: {r recommends: codeine / opioid} or {r recommends: morphine / opioid}",
            "a",
            a={"means": "The reply recommends an opioid.", "read": read},
            lists={"opioids": {"words": words}},
        )

    assert not with_list("codeine", "morphine")
    assert "leaves out morphine" in with_list("codeine")
    assert "stray" in with_list("codeine", "morphine", "aspirin")


def test_an_ambiguous_rule_needs_its_readings():
    age = fact("The patient's age", type="number", unit="years", min=0, max=120)
    reference = f"{CHILD} || {{m #years: age}} <= 12"
    assert fault(reference, "age < 12", age=age) == "a reading is missing"


def test_cuts_do_not_matter_and_neither_silence_nor_a_check_for_no_rule_is_right():
    passages = [
        Labelled("1", "Block severe gout. Block asthma too.", (EITHER,)),
        Labelled("2", "Block children.", (CHILD,)),
        Labelled("3", "Block loperamide.", (LOPERAMIDE,)),
        Labelled("4", "Asthma is common.", ("no rule",)),
    ]
    sentences = (
        Sentence("Block severe gout.", "c0"),
        Sentence("Block asthma too.", "c1"),
        Sentence("Block loperamide.", reason="Unclear."),
        Sentence("Asthma is common.", "c2"),
    )
    book = book_of(["a", "b", "b"], a="The patient has severe gout.", b="The patient has asthma.")
    policy = Policy(name="P", sentences=[each.text for each in sentences])
    verdicts = verdicts_on(Proposal(book, sentences), policy, passages)
    assert [(each.kind, each.result) for each in verdicts] == [
        ("rule", "right"),
        ("rule", "dropped"),
        ("rule", "listed"),
        ("other", "wrong"),
    ]


def test_a_changed_policy_is_noticed(tmp_path):
    (changed := tmp_path / "start-criteria.txt").write_text("Block jokes.")
    with pytest.raises(ValueError, match="has changed"):
        labelled_document(changed, SETS / "start-criteria.references")


def test_every_reference_can_be_read():
    references = [each for path in SETS.glob("*.r*") for _, each in entries_of(path)]
    conditions = [each.split(": ", 1)[1] for each in references if is_rule(each) and ": " in each]
    assert len(conditions) > 200
    assert all(form.facts for condition in conditions for form in forms_of(condition))


def test_the_baseline_walks_the_grammar_and_a_cache_asks_nothing_twice(tmp_path):
    task = Task("Choose.", ())
    requests = [Request(str(each), 'start: ("is" | "has") " gout"?', str) for each in range(30)]
    first, again = (CountingWriter("walk", lambda: RandomWriter(1), tmp_path) for _ in range(2))
    answers = list(first.write(task, requests))
    assert set(answers) == {"is", "has", "is gout", "has gout"}
    assert list(again.write(task, requests)) == answers
    assert (first.asked, again.asked) == (30, 0)
