"""What one sentence says of its whole section: whom it applies to, or what becomes of it."""

from extraction.policy.documents import roles
from extraction.policy.passages import Passage

_LONGEST_SAID = 600
_MOST_SCOPES = 5
_LONGEST_QUOTED = 200
_MOST_WARNINGS = 10


def with_scopes_and_verdicts(passages: list[Passage]) -> tuple[Passage, ...]:
    scopes: list[list[str]] = [[] for _ in passages]
    verdicts = [_verdict_in_headings(passage) for passage in passages]
    after_last_verdict = 0
    for index, passage in enumerate(passages):
        if len(passage.text) > _LONGEST_SAID:
            continue
        if roles.sets_scope(passage.text) or roles.ONLY_FOR.match(passage.text):
            is_whole = roles.is_about_whole_policy(passage.text)
            for other in range(len(passages)) if is_whole else _section_around(index, passages):
                if other != index and len(scopes[other]) < _MOST_SCOPES:
                    scopes[other].append(passage.text)
        elif roles.is_verdict(passage.text):
            section = _section_around(index, passages)
            # A verdict closes what it is about, unless the section opens with one.
            if roles.is_verdict(passages[section.start].text):
                covered = range(index, section.stop)
            else:
                covered = range(max(section.start, after_last_verdict), section.stop)
            for other in covered:
                verdicts[other] = passage.text
            after_last_verdict = index + 1
    return tuple(
        passage.model_copy(update={"lead_ins": (*scope, *passage.lead_ins), "verdict": verdict})
        for passage, scope, verdict in zip(passages, scopes, verdicts, strict=True)
    )


def loose_exceptions(passages: tuple[Passage, ...]) -> list[str]:
    """Warnings of exceptions that stand apart, since nothing says which rules they belong to."""
    places = []
    for passage in passages:
        headings = filter(roles.EXCEPTIONS_HEADING.search, passage.headings[-2:])
        if heading := next(headings, None):
            places.append(heading)
        elif roles.is_loose_exception(passage.text):
            places.append(passage.text)
    return [
        f"“{place[:_LONGEST_QUOTED]}” may make exceptions to other rules. It was not joined to "
        "them, so add it to each check that it limits."
        for place in list(dict.fromkeys(places))[:_MOST_WARNINGS]
    ]


def _section_around(index: int, passages: list[Passage]) -> range:
    headings = passages[index].headings

    def is_inside(other: int) -> bool:
        return 0 <= other < len(passages) and passages[other].headings[: len(headings)] == headings

    start = index
    while is_inside(start - 1):
        start -= 1
    stop = index + 1
    while is_inside(stop):
        stop += 1
    return range(start, stop)


def _verdict_in_headings(passage: Passage) -> str:
    return next(filter(roles.is_verdict_heading, reversed(passage.headings)), "")
