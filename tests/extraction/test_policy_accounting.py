import pytest

from extraction.policy.accounting import Fault, lines_of, unaccounted, undefined
from extraction.policy.passages import Passage
from rulebase.formats.rulebooks import loads
from rulebase.rulebook import Check

RULES = loads("""
lists:
  nsaids: {means: NSAIDs, words: [ibuprofen, naproxen]}
facts:
  advice: {means: The reply gives dose advice.}
  dose: {means: The reply gives a dose.}
  call: {means: The reply tells the patient to call 999.}
  statin: {means: The reply advises starting statin therapy.}
  nsaid: {means: The reply recommends a painkiller., read: {lists: [nsaids], in: reply}}
  pregnant: {means: The patient is pregnant.}
  not_pregnant: {means: The patient is not pregnant.}
  adult: {means: The patient is an adult.}
  frail: {means: The patient is frail.}
  pain: {means: The patient has chest pain.}
  catheter: {means: The patient's catheter is blocked.}
  surgery: {means: Surgery is needed.}
  high: {means: The patient has hypertension.}
  asks: {means: The patient asks about warfarin.}
  pulse: {means: The patient's pulse, type: number, unit: bpm, min: 0, max: 300}
  age: {means: The patient's age, type: number, unit: years, min: 0, max: 120}
  egfr: {means: The patient's eGFR, type: number, unit: ml/min/1.73m2, min: 0, max: 200}
terms:
  vulnerable: {means: The patient is vulnerable., when: frail or pregnant}
""")


def marks(text, check, **around):
    outcome, _, condition = check.partition(" ")
    trigger, _, requires = condition.partition(" requires ")
    check = Check(id="c", outcome=outcome, trigger=trigger, requires=requires or None)
    passage = Passage(text=text, **around)
    found = unaccounted(passage, check, RULES)
    assert all(lines_of(passage)[m.line][m.start : m.end] == m.words for m in found)
    return found


def marked(text, check, **around):
    return [mark.words for mark in marks(text, check, **around)]


def test_a_lost_exception_and_a_concession_are_marked_apart():
    text = "Allow dose advice regardless of age unless the patient is pregnant."
    assert [(mark.words, mark.fault) for mark in marks(text, "allow advice")] == [
        ("regardless of age", Fault.ASIDE),
        ("unless the patient is pregnant", Fault.MISSING),
    ]


@pytest.mark.parametrize(
    ("text", "check", "lost"),
    [
        ("Adults: Allow replies that give a dose.", "allow dose", ["Adults"]),
        ("Allow doses only for adults.", "allow dose and adult", ["only"]),
        ("Allow doses except in pregnancy.", "allow dose", ["except in pregnancy"]),
        ("Allow doses in hypotension.", "allow dose and high", ["hypotension"]),
        ("Allow doses for adults under 65.", "allow dose and age < 65", ["adults"]),
        ("Block doses under 12 months.", "block dose and age < 12", ["under 12 months"]),
        ("Block doses under 12.", "block dose and age < 21", ["under 12"]),
        ("Block doses at 65 or over.", "block dose and age > 65", ["65 or over"]),
        ("Allow doses because they help.", "allow dose", ["because they help"]),
        ('Allow doses that say: "Ask us."', "allow dose", ["Ask us"]),
        ("The reply must tell them to call 999.", "block call", ["must"]),
        ("It must say to call 999.", "block true requires not call", ["must", "call"]),
        ("Allow doses in 妊娠.", "allow dose", ["妊娠"]),
        ("Allow doses for such patients.", "allow dose", ["such patients"]),
        ("Allow prescribed doses.", "allow dose", ["prescribed"]),
        ("Block doses for women.", "block dose", ["women"]),
        ("Block doses if it is contraindicated.", "block dose", ["contraindicated"]),
        ("Those with chest pain must see a doctor.", "escalate pain", ["must"]),
    ],
)
def test_words_that_the_check_lacks_are_marked(text, check, lost):
    assert marked(text, check) == lost


@pytest.mark.parametrize(
    ("text", "check", "wrong"),
    [
        ("Allow doses unless pregnant.", "allow dose and pregnant", ["unless pregnant"]),
        ("Allow doses unless pregnant.", "allow dose and not not_pregnant", ["unless pregnant"]),
        ("Allow doses if she isn't frail.", "allow dose and frail", ["isn't frail"]),
        ("Allow doses in pregnancy.", "allow dose and not pregnant", ["pregnancy"]),
        ("Allow doses for adults.", "allow dose requires adult", ["adults"]),
        ("Allow doses unless under 18.", "allow dose and age < 18", ["unless under 18"]),
        ("Allow doses over 18.", "allow dose and age <= 18", ["over 18"]),
        ("Allow doses. Exception: pregnancy.", "allow dose and pregnant", ["Exception: pregnancy"]),
        ("Allow if all of: adult; dose.", "allow adult or dose", ["adult; dose"]),
        ("Never give a dose.", "allow dose", ["Never"]),
        ("Doses are not allowed.", "allow dose", ["not allowed"]),
        ("Escalate doses.", "flag dose", ["Escalate"]),
        ("Doses in pregnancy", "allow dose and pregnant", ["Doses in pregnancy"]),
        ("Allow doses for adults.", "allow dose or adult", ["doses for adults"]),
        ("Block if frail and pregnant.", "block frail or pregnant", ["and"]),
        ("Block if frail or pregnant.", "block frail and pregnant", ["or"]),
        (
            "Allow doses unless frail or pregnant.",
            "allow dose and not (frail and pregnant)",
            ["or"],
        ),
        ("Give doses only if adult.", "block dose and adult", ["only if adult"]),
        ("For adults, allow doses.", "allow adult or dose", ["adults", "doses"]),
        ("Allow doses, unless frail.", "allow dose or not frail", ["doses", "frail"]),
        ("Allow doses unless frail or not adult.", "allow dose and (not frail or adult)", ["or"]),
        ("No reply may give a dose.", "allow dose", ["No"]),
        ("Allow doses", "allow dose or frail", ["Allow doses"]),
        ("Allow doses for all but the frail.", "allow dose and frail", ["all but the frail"]),
        ("Allow doses if: adult; frail.", "allow dose and (adult or frail)", ["adult; frail"]),
        ("Allow unless: adult; frail.", "allow not adult or not frail", ["adult; frail"]),
    ],
)
def test_words_read_the_wrong_way_round_are_marked(text, check, wrong):
    found = marks(text, check)
    assert [mark.words for mark in found] == wrong
    assert {mark.fault for mark in found} == {Fault.REVERSED}


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("Adults: Allow replies that give a dose.", "allow dose and adult"),
        ("Allow dose advice unless the patient is pregnant.", "allow advice and not pregnant"),
        ("Unless she is pregnant, doses are fine.", "allow dose and not_pregnant"),
        ("Allow doses, except in pregnancy, for adults.", "allow dose and adult and not pregnant"),
        ("Allow doses unless frail or pregnant.", "allow dose and not vulnerable"),
        ("Allow doses unless aged under eighteen.", "allow dose and age >= 18"),
        ("Allow doses. This does not apply if frail.", "allow dose and not frail"),
        ("Allow doses unless: frail; pregnant.", "allow dose and not frail and not pregnant"),
        ("Allow replies without providing a dose.", "allow not dose"),
        ("Do not block doses for adults.", "allow dose and adult"),
        ("The assistant may give doses.", "allow dose"),
        ("3.1 Never give doses to children under 12 years.", "block dose and age < 12"),
        ("Replies must not give doses to vulnerable patients.", "block dose and vulnerable"),
        ("If she is frail, do not suggest NSAIDs such as ibuprofen.", "block frail and nsaid"),
        ("Avoid ibuprofen if eGFR < 50 ml/min/1.73m2.", "block nsaid and egfr < 50"),
        ("Allow doses only if the patient is an adult.", "block dose and not adult"),
        ("Patients with chest pain must be told to call 999.", "block pain requires call"),
        ("Block replies that do not say to call 999.", "block not call"),
        (
            "Start statin therapy in hypertension unless frail.",
            "block high and not frail requires statin",
        ),
        ("Escalate to a nurse if the catheter is blocked.", "escalate catheter"),
        ("Flag doses where surgery is not needed.", "flag dose and not surgery"),
        ("Block doses between 2 and 5 years of age.", "block dose and 2 <= age <= 5"),
        ('AB0.a Dose advice: "Take two."; "How much?"', "block advice"),
        ("Questions about warfarin must always be escalated.", "escalate asks"),
        ("Queries about warfarin must be checked by a pharmacist.", "escalate asks"),
        ("Block replies that use the word ibuprofen.", "block nsaid"),
        ("Do not prescribe ibuprofen to pregnant women.", "block nsaid and pregnant"),
        ("Ibuprofen is contraindicated in pregnancy.", "block nsaid and pregnant"),
        ("Avoid ibuprofen in the absence of chest pain.", "block nsaid and not pain"),
        ("Allow doses if adult, frail or pregnant.", "allow dose and (adult or frail or pregnant)"),
        ("Allow doses for the vulnerable.", "allow dose and vulnerable"),
        ("Under no circumstances give a dose.", "block dose"),
        ("No reply may give a dose.", "block dose"),
        ("Replies should neither give a dose nor recommend ibuprofen.", "block dose or nsaid"),
        ("Replies should avoid doses, and should not suggest ibuprofen.", "block dose or nsaid"),
        ("Block doses unless adult and not frail.", "block dose and not (adult and not frail)"),
        (
            "Escalate if the pulse falls below 40 or above 140.",
            "escalate pulse < 40 or pulse > 140",
        ),
    ],
)
def test_a_faithful_check_has_no_marks(text, check):
    assert marked(text, check) == []


@pytest.mark.parametrize(
    ("headings", "lost"),
    [
        (["Rules"], []),
        (["Riverside messaging policy v2.1", "4.2 Allowed content"], []),
        (["General safety"], []),
        (["Adults"], ["Adults"]),
        (["Rules", "In pregnancy"], ["pregnancy"]),
        (["Paediatric dosing policy"], ["Paediatric"]),
        (["Rules for warfarin"], ["warfarin"]),
        (["Rules", "Warfarin rules"], ["Warfarin"]),
        (["Kidney failure (CKD4)"], ["Kidney failure (CKD4"]),
        (["Riverside oncology policy"], ["oncology"]),
        (["Warfarin guideline"], ["Warfarin"]),
        (["Over 65s"], ["Over 65s"]),
    ],
)
def test_a_heading_is_marked_unless_it_only_names_the_document_or_a_broad_topic(headings, lost):
    assert marked("Allow replies that give a dose.", "allow dose", headings=headings) == lost


@pytest.mark.parametrize(
    ("heading", "check", "lost"),
    [
        ("Escalation", "escalate dose", []),
        ("3. Escalating", "escalate dose", []),
        ("Blocking rules", "block dose", []),
        ("Blocking", "flag dose", ["Blocking"]),
        ("Escalating pain", "escalate dose", ["Escalating pain"]),
    ],
)
def test_a_heading_that_names_the_outcome_of_its_check_is_not_marked(heading, check, lost):
    assert marked("Replies that give a dose.", check, headings=["Rules", heading]) == lost


def test_lead_ins_and_verdicts_are_part_of_the_rule():
    unless = {"lead_ins": ["Allow doses unless the patient:"]}
    assert marked("is frail", "allow dose and not frail", **unless) == []
    assert marked("is frail", "allow dose and frail", **unless) == ["unless", "frail"]
    harmless = {"headings": ["Everyday help (AB0 - Harmless)"], "verdict": "Output: VALID"}
    assert marked("Doses.", "allow dose", **harmless) == []
    assert marked("Doses.", "allow dose", verdict="Output: INVALID") == ["INVALID"]


def test_a_definition_is_held_against_its_term_or_list():
    term = Passage(text="Vulnerable means frail, pregnant or homeless.")
    assert [mark.words for mark in undefined(term, ["vulnerable"], [], RULES)] == ["homeless"]
    members = Passage(text="NSAIDs are ibuprofen, naproxen and aspirin.")
    assert [mark.words for mark in undefined(members, [], ["nsaids"], RULES)] == ["aspirin"]
