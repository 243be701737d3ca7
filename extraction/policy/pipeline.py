"""Reading a policy, step by step, into a proposed rulebook."""

from collections.abc import Callable, Iterator

from extraction.policy import chat, grammar
from extraction.policy.definitions import Definition, definitions_in
from extraction.policy.draft import Draft
from extraction.policy.policy_file import Policy
from extraction.policy.proposal import Proposal
from extraction.policy.safe_region import legitimate_replies
from extraction.policy.translations import Translation, Untranslated
from extraction.policy.writer import Writer
from extraction.policy.writer_choice import writer_from_environment
from rulebase.rulebook import Rulebook

Progress = Callable[[str, int, int], None]


def propose(
    policy: Policy,
    existing: Rulebook | None = None,
    writer: Writer | None = None,
    progress: Progress | None = None,
) -> Proposal:
    """`progress` is told the step, how much is done, and out of how much (0 if not countable).

    Raises ReaderUnavailable without a model.
    """
    count = len(policy.sentences)

    def report(step: str, done: int) -> None:
        if progress:
            progress(step, done, count + 2)

    if progress and writer is None:
        progress("Getting the model ready, which can take some minutes", 0, 0)
    writer = writer or writer_from_environment()
    report("Reading the rules", 0)
    existing = existing or Rulebook()
    definitions = definitions_in(policy.sources)
    draft = Draft(policy, existing, definitions)
    for place, result in _translations(policy, definitions, existing, writer):
        draft.add(place, result)
        report("Reading the rules", place + 1)

    report("Describing safe replies", count)
    if region := legitimate_replies(policy.purpose, policy.examples, writer):
        draft.add_region(region)

    report("Finding shared facts", count + 1)
    proposal = draft.finished(writer)
    report("Done", count + 2)
    return proposal


def _translations(
    policy: Policy, definitions: list[Definition], existing: Rulebook, writer: Writer
) -> Iterator[tuple[int, Translation | Untranslated]]:
    """For each passage that is not a definition, its place and what the reader made of it."""
    passages = policy.sources
    defining = {place for each in definitions if not each.is_within_a_rule for place in each.places}
    places = [place for place in range(len(passages)) if place not in defining]
    rules = Policy(
        name=policy.name,
        sentences=tuple(policy.sentences[place] for place in places),
        passages=tuple(passages[place] for place in places),
    )
    # The released `Writer` has no such attribute, so anyone else's writer is held to grammars.
    if getattr(writer, "is_chat_model", False):
        results = chat.translate(rules, writer, definitions, list(existing.facts.values()))
    else:
        results = grammar.translate(rules, writer)
    return zip(places, results, strict=True)
