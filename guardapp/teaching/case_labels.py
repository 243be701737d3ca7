"""What people have said of each fact of one case."""

from dataclasses import dataclass

from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.rating.models import Item, ItemState
from guardapp.teaching.labels import Winner, winners
from guardapp.teaching.lessons import existing_subject, lesson_key
from guardapp.teaching.models import SKIPPED, Label
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class Said:
    labels: list[Label]  # the answers and corrections that stand, oldest first
    winner: Winner | None  # It may be a rating round's.


def said_of(rulebook: Rulebook, case: Case, rules: Rules) -> dict[str, Said]:
    """For the facts that anyone has labelled in this case. The rest cost no query."""
    said = {}
    for name in _perhaps_labelled(rulebook, case, rules):
        subject = existing_subject(rulebook, name, rules.facts[name])
        standing = subject.labels.filter(case=case, replaced=False).exclude(answer=SKIPPED)
        labels = list(standing.select_related("by").order_by("pk"))
        winner = winners(subject, among=[case]).get(case.position)
        if labels or winner:
            said[name] = Said(labels, winner)
    return said


def _perhaps_labelled(rulebook: Rulebook, case: Case, rules: Rules) -> list[str]:
    lessons = set(Label.objects.filter(case=case).values_list("lesson", flat=True))
    keys = {
        key
        for pk, key, carried in rulebook.lessons.values_list("pk", "key", "carried_lessons")
        if not lessons.isdisjoint([pk, *carried])
    }
    closed = Item.objects.filter(case=case, state=ItemState.CLOSED).select_related("round")
    asked = [question for item in closed for question in item.round.questions]
    return [
        name
        for name, fact in rules.facts.items()
        if name not in rules.remembered
        if lesson_key(fact) in keys
        or any(question.key == name or question.is_worded_like(fact) for question in asked)
    ]
