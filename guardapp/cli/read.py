"""`guardapp read`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from extraction.policy import Policy, Proposal, Sentence, limits, parse_policy, propose
from extraction.policy.accounting import Mark, in_quotes, marks_of, unsafe_allows
from extraction.policy.versions import sentence_changes, word_edits
from guardapp.cli.opening import blaming, open_rulebook
from rulebase.english import listed
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import to_data, to_json, to_yaml
from rulebase.rulebook import Rulebook

_EDITS = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}  # as `git diff --word-diff` does


def run(arguments: Namespace) -> int:
    policy = _open_policy(arguments.policy, arguments.intent)
    existing = open_rulebook(arguments.existing) if arguments.existing else None
    proposal = propose(policy, existing, progress=_show_progress if sys.stderr.isatty() else None)
    unsafe = unsafe_allows(proposal)
    proposed = proposal.rulebook
    rulebook = proposed.replace(checks=[each for each in proposed.checks if each.id not in unsafe])
    notes = [*policy.warnings, *_notes(proposal), *_left_out(proposal, unsafe)]
    if existing:
        notes += _since(existing, proposal)
    # A line break or control character from the policy would end a YAML comment.
    notes = ["".join(c if c.isprintable() else " " for c in note) for note in notes]
    if arguments.json:
        print(to_json(rulebook, indent=None))
        print(*notes, sep="\n", file=sys.stderr)
    else:
        print(*(f"# {note}" for note in notes), to_yaml(rulebook), sep="\n", end="")
        if untranslated := sum(not sentence.is_translated for sentence in proposal.sentences):
            print(
                f"Sentences not translated: {untranslated}. They are listed at the top.",
                file=sys.stderr,
            )
        if unsafe:
            print(
                f"Allow checks left out: {len(unsafe)}. They are listed at the top.",
                file=sys.stderr,
            )
    return 0


def _open_policy(path: str, purpose: str) -> Policy:
    with blaming(path), open(0 if path == "-" else path, "rb") as file:
        return parse_policy(
            file.read(limits.FILE_BYTES + 1), "" if path == "-" else Path(path).stem, purpose
        )


def _show_progress(step: str, done: int, total: int) -> None:
    print(
        f"\r{step:<30}{done} of {total}" if total else step,
        end="\n" if done == total else "",
        file=sys.stderr,
        flush=True,
    )


def _notes(proposal: Proposal) -> Iterator[str]:
    yield (
        f"Proposed by {proposal.model}. Check it: "
        "proofs are about this reading, not about the prose."
    )
    if not proposal.rulebook.safe:
        yield (
            "There is no safe region, so over-strictness cannot be checked. "
            "It comes from --intent and examples."
        )
    for sentence in proposal.sentences:
        if not sentence.is_translated:
            yield f"No check for “{sentence.text}” {sentence.reason}"
        elif marks := marks_of(sentence, proposal.rulebook):
            made = sentence.check or listed([*sentence.terms, *sentence.lists])
            yield f"No part of {made} accounts for {in_quotes(marks)}, in “{sentence.text}”"
    for merge in proposal.merges:
        yield f"In {merge.check}, “{merge.phrase}” shares the fact {merge.fact}."


def _left_out(proposal: Proposal, unsafe: dict[str, list[Mark]]) -> Iterator[str]:
    """Its facts stay in the rulebook, so the check can be pasted back once it is mended."""
    for key, marks in unsafe.items():
        check = write_json(to_data(proposal.rulebook.check_by_id[key]))
        yield (
            f"The allow check {key} is left out, as it does not account for {in_quotes(marks)}. "
            f"Mend it before you add it: {check}"
        )


def _since(existing: Rulebook, proposal: Proposal) -> Iterator[str]:
    """A rulebook knows an earlier version of the policy only by its checks' sources."""
    checks_from: dict[str, list[str]] = {}
    for check in existing.checks:
        if check.source:
            checks_from.setdefault(check.source, []).append(check.id)
    old = [Sentence(source) for source in checks_from]
    # A source is a list's item alone, or, from the first release, joined to the list's opening.
    new = [
        Sentence(each.text if each.text in checks_from else each.source.text, each.check)
        for each in proposal.sentences
    ]
    changes = sentence_changes(old, new)
    if not any(change.kind in ("unchanged", "changed") for change in changes):
        return  # It is another policy.
    for change in changes:
        now = new[change.new] if change.new is not None else None
        if change.old is None:
            if now and now.check:
                yield f"New, with no check in the rulebook yet: “{now.text}”"
            continue
        was = old[change.old].text
        checks = listed(checks_from[was])
        if now is None:
            yield f"No longer in this policy, and the source of {checks}: “{was}”"
        elif change.kind == "changed":
            edits = " ".join(
                _EDITS[edit].format(words) for edit, words in word_edits(was, now.text)
            )
            yield f"Changed, and the source of {checks}: “{edits}”"
        else:
            yield f"Unchanged, and already the source of {checks}: “{was}”"
