"""The marks of a whole proposal, and the allow checks that they keep out of a rulebook."""

from extraction.policy.accounting.marks import Fault, Mark, unaccounted, undefined
from extraction.policy.proposal import Proposal, Sentence
from rulebase.english import listed
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook


def marks_of(sentence: Sentence, rules: Rulebook) -> list[Mark]:
    """Empty for a sentence that was not translated, of which no word is accounted for."""
    if check := rules.check_by_id.get(sentence.check or ""):
        return unaccounted(sentence.source, check, rules)
    if sentence.terms or sentence.lists:
        return undefined(sentence.source, sentence.terms, sentence.lists, rules)
    return []


def definitions_behind(sentence: Sentence, proposal: Proposal) -> list[Sentence]:
    """The sentences that define the terms and lists of this one's check."""
    rules = proposal.rulebook
    check = rules.check_by_id.get(sentence.check or "")
    names = set(rules.names_under(check.condition) if check else ())
    lists = {each for name in names & rules.facts.keys() for each in rules.facts[name].list_names}
    return [
        each
        for each in proposal.sentences
        if each is not sentence
        and (names.intersection(each.terms) or lists.intersection(each.lists))
    ]


def unsafe_allows(proposal: Proposal) -> dict[str, list[Mark]]:
    """By id, each allow check that may allow more than its passage does, with the words at fault.

    They include any condition that is lost from a definition which it uses.
    """
    rules = proposal.rulebook
    found = {}
    for sentence in proposal.sentences:
        check = rules.check_by_id.get(sentence.check or "")
        if check is None or check.outcome is not Outcome.ALLOW:
            continue
        marks = marks_of(sentence, rules)
        for definition in definitions_behind(sentence, proposal):
            if definition.check is None:  # Otherwise its marks are about its own check.
                marks += [
                    each for each in marks_of(definition, rules) if each.fault is not Fault.ASIDE
                ]
        if marks:
            found[check.id] = marks
    return found


def in_quotes(marks: list[Mark]) -> str:
    return listed(dict.fromkeys(f"“{mark.words}”" for mark in marks))
