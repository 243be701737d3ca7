"""From each passage of a policy to its check, or to the reason why it has none."""

import re
from collections.abc import Iterator, Sequence

from extraction.policy.grammar import classes
from extraction.policy.grammar.asides import with_examples_folded, without_asides
from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.directives import Rule, directive_in, opens_directive
from extraction.policy.grammar.kinds import Answers, Unanswered
from extraction.policy.grammar.lexicon import (
    BOUND,
    CONDITIONALS,
    GIVING,
    MODALS,
    SETTINGS,
    STARTING,
    STOPPING,
)
from extraction.policy.grammar.rules import NoRule, rule_in
from extraction.policy.grammar.scopes import scope_of
from extraction.policy.grammar.verbs import is_verb, verb_at
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import ALWAYS, Workings, both
from extraction.policy.passages import Passage
from extraction.policy.policy_file import Policy
from extraction.policy.screening import screened_out
from extraction.policy.translations import Translation, Untranslated
from extraction.policy.writer import Unusable, Writer
from rulebase.conditions import Condition
from rulebase.conditions.logic import negation
from rulebase.english import sentence as as_sentence
from rulebase.language.word_forms import word_set, words_of
from rulebase.outcomes import Outcome
from rulebase.rulebook import Reading

_AT_ONCE = 24
_MOST_READINGS = 6
_MOST_FACTS = 16
_NUMBERING = re.compile(r"\A[A-Z]+\d+(?:\.\w+)*(?:\.[a-z]|[.):]) ")
_BARE_ORDERS = {
    "start": word_set("start starting omissions omitted"),
    "avoid": word_set("stop stopp stopping avoid inappropriate contraindicated contraindications"),
}
# What a table's column may be headed, by the part of a sentence that its cells are.
_COLUMNS = {
    "order": word_set("action outcome decision recommendation"),
    "object": word_set("medicine medicines medication drug drugs topic content reply"),
    "reason": word_set("reason rationale risk why"),
}


def translate(policy: Policy, writer: Writer) -> Iterator[Translation | Untranslated]:
    """One for each sentence, in order."""
    answers = Answers(writer)
    codes = classes.codes_in(policy.sources)
    sentences = [classes.with_outcomes(sentence, codes) for sentence in policy.sentences]
    passages = list(zip(sentences, policy.sources, strict=True))
    for start in range(0, len(passages), _AT_ONCE):
        batch = passages[start : start + _AT_ONCE]
        results: dict[int, Translation | Untranslated] = {}
        while len(results) < len(batch):
            questions = []
            for place in sorted(set(range(len(batch))) - set(results)):
                try:
                    results[place] = _result(*batch[place], answers)
                except Unanswered as unanswered:
                    questions.append(unanswered.question)
            if questions:
                answers.ask(questions)
        yield from (results[place] for place in range(len(batch)))


def _result(sentence: str, passage: Passage, answers: Answers) -> Translation | Untranslated:
    if listed := screened_out(passage):
        return listed
    if passage.kind == "definition" or passage.text == passage.verdict:
        return Untranslated("It defines a word or gives a section's verdict.", states_no_rule=True)
    try:
        return _translation(sentence, passage, answers)
    except NoRule as cause:
        return Untranslated(Untranslated.because(cause).reason, states_no_rule=True)
    except Unusable as cause:
        return Untranslated.because(cause)
    except ValueError:
        return Untranslated.because("its numbers or words do not fit in a check")


def _translation(sentence: str, passage: Passage, answers: Answers) -> Translation:
    """Each other reading comes from parsing again with one doubt settled another way."""
    work = Workings(answers)
    rule = _rule(sentence, passage, work)
    if len(work.facts) > _MOST_FACTS:
        raise Unusable(f"it has more than {_MOST_FACTS} conditions")
    labels = {_fires(rule): "; ".join(dict.fromkeys(ways[0] for ways in work.doubts))}
    for place, ways in enumerate(work.doubts[:_MOST_READINGS]):
        for way in range(1, len(ways)):
            other = _rule(sentence, passage, Workings(answers, (place, way), work.facts))
            labels.setdefault(_fires(other), ways[way])
    readings = [
        Reading(label=as_sentence(label).rstrip("."), when=when, outcome=rule.outcome)
        for when, label in labels.items()
        if len(labels) > 1
    ]
    return Translation(
        rule.outcome, rule.trigger, work.facts, rule.requires, tuple(readings[:_MOST_READINGS])
    )


def _fires(rule: Rule) -> Condition:
    return both(rule.trigger, negation(rule.requires)) if rule.requires else rule.trigger


def _rule(sentence: str, passage: Passage, work: Workings) -> Rule:
    clauses = Clauses(work)
    lead_ins = list(passage.lead_ins)
    if " | " in passage.text and lead_ins and " | " in lead_ins[-1]:
        sentence = _row_as_sentence(passage.text, lead_ins.pop())
    words = with_examples_folded(words_in(_NUMBERING.sub("", sentence)))
    if words.has({".", "?", "|"}):
        raise Unusable("it is more than one plain sentence")
    label = Words()
    is_listed = bool(_NUMBERING.match(sentence))
    if passage.verdict and (named := classes.described(clauses, words, is_listed)):
        rule = Rule(classes.outcome_of(passage.verdict), named)
    else:
        label, rule = _stated(clauses, words, passage)

    # A lead-in that the item completes is part of the sentence already.
    opening = words_of(sentence)[:1] if sentence != passage.text else None
    labels = [each for each in lead_ins if words_of(each)[:1] != opening]
    is_allowed = rule.outcome is Outcome.ALLOW
    headings = [each for each in passage.headings if not _is_class_name(each, passage)]
    scopes = [scope_of(clauses, heading, must_hold=is_allowed) for heading in headings]
    scopes += [scope_of(clauses, each, must_hold=True) for each in (*labels, label.text)]
    trigger = both(*scopes, rule.trigger)
    if rule.trigger == ALWAYS and not rule.requires and (is_allowed or trigger == ALWAYS):
        raise Unusable("it names nothing to look for in a message or a reply")
    if trigger == ALWAYS and not rule.is_of_all:
        raise Unusable("it does not say which replies it is about, so it would hold nearly all")
    return rule._replace(trigger=trigger)


def _stated(clauses: Clauses, untouched: Words, passage: Passage) -> tuple[Words, Rule]:
    """The rule that the words state, and any label before it."""
    kept = without_asides(untouched, clauses.work.answers)
    label, words = _labelled(kept)
    is_fragment = verb_at(words) == len(words) and not words.has(MODALS | CONDITIONALS)
    opens_with_verb = is_verb(words.at(0)) and not words.at(0).endswith("ing")
    if passage.verdict and is_fragment and not opens_with_verb and not opens_directive(words):
        words = words_in(classes.outcome_of(passage.verdict)) + words
    has_reason = not kept.text.endswith(untouched[-1:].text)
    bare_order = _bare_order([*passage.headings, *passage.lead_ins], has_reason)
    return label, rule_in(clauses, words, bare_order)


def _is_class_name(heading: str, passage: Passage) -> bool:
    return bool(passage.verdict) and (heading == passage.verdict or heading.endswith(")"))


def _labelled(words: Words) -> tuple[Words, Words]:
    """The label in "Adults: Allow …", if there is one, and the rule."""
    colon = words.find({":"})
    label, rest = words[:colon], words[colon + 1 :]
    is_order = label.has(CONDITIONALS | MODALS) or (
        directive_in(label) and not opens_directive(rest)
    )
    if is_order or not rest:
        return Words(), words
    verb = rest.find(STARTING | STOPPING | GIVING | {"avoid"})
    if verb < 2 and rest.at(verb + 1) in SETTINGS | CONDITIONALS:  # "Lithium: avoid in …"
        return Words(), rest[: verb + 1] + label + rest[verb + 1 :]
    return label, words_in(rest.text)


def _bare_order(above: Sequence[str], has_reason: bool) -> str:
    """Whether a medicine and a condition, with no verb, mean that it is started or avoided."""
    for line in reversed(above):
        orders = [order for order, words in _BARE_ORDERS.items() if words & set(words_of(line))]
        if len(orders) == 1:
            return orders[0]
    return "avoid" if has_reason else ""


def _row_as_sentence(row: str, headings: str) -> str:
    parts: dict[str, list[str]] = {"order": [], "object": [], "condition": [], "reason": []}
    for heading, cell in zip(headings.split(" | "), row.split(" | "), strict=True):
        named = (part for part, words in _COLUMNS.items() if words & set(words_of(heading)))
        part = next(named, "condition")
        text = words_in(cell).text
        if part == "condition":
            text = f"if {heading} {text}" if words_in(cell).at(0) == BOUND else f"if {text}"
        parts[part].append(text)
    if len(parts["order"]) != 1 or len(parts["object"]) > 1:
        raise Unusable("the table's headings do not show which column holds the action")
    return " ".join([*parts["order"], *parts["object"], *parts["condition"]])
