"""What became of each passage of a policy, however the reader cut it into sentences."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, pairwise

from extraction.policy import Policy, parse_policy
from rulebase.language.word_forms import words_of
from tests.benchmarks.policy_equivalence import defines, fault_of
from tests.benchmarks.policy_references import definition_of, entries_of, is_rule


@dataclass(frozen=True)
class Labelled:
    place: str
    text: str
    references: tuple[str, ...]


@dataclass(frozen=True)
class Verdict:
    """A rule is right, wrong, listed or dropped. A definition is defined, wrong or undefined.

    Any other passage is wrong, or has no check.
    """

    place: str
    kind: str
    result: str
    sentences: tuple
    fault: str = ""


def labelled_rules(path):
    """A policy of one sentence for each line of a `.rules` file, and its passages."""
    passages = [
        Labelled(str(number), text, (reference,))
        for number, (text, reference) in enumerate(entries_of(path), 1)
    ]
    return Policy(name="Rules", sentences=tuple(each.text for each in passages)), passages


def labelled_document(path, references_path):
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() not in references_path.read_text(encoding="utf-8"):
        raise ValueError(f"{path.name} has changed since {references_path.name} was written")
    lines = content.decode().split("\n")
    references = {}
    for place, reference in entries_of(references_path):
        references.setdefault(place, []).append(reference)
    passages = []
    for place, found in references.items():
        first, _, last = place.partition("-")
        text = " ".join(lines[int(first) - 1 : int(last or first)])
        passages.append(Labelled(place, text, tuple(found)))
    return parse_policy(content, path.stem), passages


def verdicts_on(proposal, policy, passages):
    book = proposal.rulebook
    definitions = [each for passage in passages if (each := definition_of(passage.references[0]))]
    found = [[] for _ in passages]
    places = _places_of([source.text for source in policy.sources], passages)
    for place, sentence in zip(places, proposal.sentences, strict=True):
        found[place].append(sentence)
    for passage, sentences in zip(passages, map(tuple, found), strict=True):
        if is_rule(passage.references[0]):
            yield from _on_rules(book, passage, sentences, definitions)
        else:
            yield _on_other(book, passage, sentences)


def _word_pairs(text):
    words = words_of(text)
    return Counter([*words, *pairwise(words)])


def _places_of(texts, passages):
    """For each text, the passage with most of its words that no earlier text has taken."""
    untaken = [_word_pairs(passage.text) for passage in passages]
    place = 0
    for text in texts:
        pairs = _word_pairs(text)
        onwards = [*range(place, len(passages)), *range(place)]
        shared = {index: (pairs & untaken[index]).total() for index in onwards}
        place = max(onwards, key=shared.get)
        untaken[place] -= pairs
        yield place


def _on_other(book, passage, sentences):
    definition = definition_of(passage.references[0])
    kind = "definition" if definition else "other"
    if any(sentence.check for sentence in sentences):
        return Verdict(passage.place, kind, "wrong", sentences, "a check for what is no rule")
    if not definition:
        return Verdict(passage.place, kind, "no check", sentences)
    is_defined = any(defines(book, name, definition) for name in [*book.terms, *book.lists])
    return Verdict(passage.place, kind, "defined" if is_defined else "undefined", sentences)


def _on_rules(book, passage, sentences, definitions):
    """Several checks may share a rule between them, and one check may state several rules."""
    checks = [book.check_by_id[sentence.check] for sentence in sentences if sentence.check]
    has_listed = len(checks) < len(sentences)
    rules = list(passage.references)
    for some_checks in _groups(checks):
        for some_rules in _groups(rules):
            is_free = all(check in checks for check in some_checks)
            if is_free and not fault_of(book, some_checks, some_rules, definitions):
                checks = [check for check in checks if check not in some_checks]
                rules = [rule for rule in rules if rule not in some_rules]
                yield from [Verdict(passage.place, "rule", "right", sentences)] * len(some_rules)

    for index, rule in enumerate(rules):
        if checks and (index < len(checks) or not has_listed):
            fault = fault_of(book, checks, [rule], definitions)
            yield Verdict(passage.place, "rule", "wrong", sentences, fault)
        else:
            yield Verdict(passage.place, "rule", "listed" if has_listed else "dropped", sentences)
    if checks and not rules:
        yield Verdict(passage.place, "other", "wrong", sentences, "a check too many")


def _groups(items):
    return [group for size in range(1, len(items) + 1) for group in combinations(items, size)]
