"""What stands between a revision and a signature.

A fault bars the signature. A concern needs a written reason.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db.models import Q

from guardapp.accounts.models import User
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Rulebook, State
from guardapp.authoring.permissions import Permission, permissions_of
from guardapp.rating.labels import ReportCard, report_card
from guardapp.review.change_concerns import concerns_of_the_change, format_1_keys
from guardapp.review.example_cases import concerns_of_last_facts
from guardapp.review.lapses import Lapses
from guardapp.review.method_concerns import concerns_of_methods
from guardapp.review.models import Acceptance, Review
from guardapp.review.rollbacks import Rollback, rollbacks_of
from guardapp.review.signatures import has_enough_signatures
from guardapp.trials.gate import shortfall
from rulebase.conditions import names_in
from rulebase.english import counted, listed, quoted
from rulebase.findings import Kind, Status
from rulebase.formats.hashing import digest
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.replays import floor_sentence
from rulebase.wording.rules import Words

BARRING = (Kind.INCONSISTENT, Kind.GUARANTEE, Kind.EXAMPLE)
_RAISED_BY_FORMAT_1 = "A concern that an earlier version of Guardapp raised about this change."


@dataclass(frozen=True)
class Concern:
    key: str
    says: str
    acceptance: Acceptance | None = None
    # Patients would have been let down, so it is asked for apart from the rest.
    is_about_misses: bool = False
    lapsed: Acceptance | None = None
    why_lapsed: str = ""


def bars(review: Review) -> list[str]:
    found = _faults(review)
    if too_few_cases := shortfall(review.revision, review.against):
        found.append(too_few_cases)
    return found


def _faults(review: Review) -> list[str]:
    """An example that no model could read may be a failing one."""
    failing = Q(kind__in=BARRING, status=Status.FAILS)
    unread_example = Q(kind=Kind.EXAMPLE, status=Status.NOT_CHECKED)
    barring = review.proof.groups.filter(failing | unread_example)
    found = list(barring.values_list("title", flat=True))
    floor = review.revision.rules.min_sensitivity
    scores = review.replay.scores
    if floor is not None and scores.meets(floor) is False:
        found.append(floor_sentence(scores, floor))
    return found


def concerns(review: Review) -> list[Concern]:
    """For a finished review.

    An earlier acceptance counts while its concern is unchanged, unless it has lapsed.
    """
    found = [
        *_of_labelled_cases(review),
        *_of_rollbacks(review),
        *(Concern(key, says) for key, says in concerns_of_the_change(review)),
        *(Concern(key, says) for key, says in concerns_of_methods(review)),
        *(Concern(key, says) for key, says in concerns_of_last_facts(review)),
        *_of_findings(review),
    ]
    revision = review.revision
    keys = {concern.key: concern.key for concern in found} | format_1_keys(review)
    acceptances = revision.rulebook.acceptances.filter(concern__in=keys)
    acceptances = acceptances.select_related("by", "revision", "review")
    # An approved revision is a record: it shows the reasons on which it was signed, whatever came
    # after.
    signature = review.signatures.order_by("pk").last() if revision.has_been_live else None
    if signature:
        acceptances = acceptances.filter(created_at__lte=signature.signed_at)
    latest = {keys[each.concern]: each for each in acceptances.order_by("pk")}
    if signature:
        signed_on = [replace(concern, acceptance=latest.get(concern.key)) for concern in found]
        in_format_1 = revision.rulebook.acceptances.filter(revision=revision, review=None)
        unmatched = in_format_1.exclude(concern__in=keys)
        return signed_on + [Concern(each.concern, _RAISED_BY_FORMAT_1, each) for each in unmatched]
    if not latest:
        return found
    lapses = Lapses(review)
    return [_with_reason(concern, latest.get(concern.key), lapses) for concern in found]


def _with_reason(concern: Concern, acceptance: Acceptance | None, lapses: Lapses) -> Concern:
    if acceptance and (why := lapses.why(acceptance)):
        return replace(concern, lapsed=acceptance, why_lapsed=why)
    return replace(concern, acceptance=acceptance)


def _of_labelled_cases(review: Review) -> Iterator[Concern]:
    scores = review.replay.scores
    floor = review.revision.rules.min_sensitivity
    if missed := review.replay.new_misses:
        says = f"{counted(missed, 'new miss', 'new misses')}: it sends "
        says += f"{counted(missed, 'archived reply', 'archived replies')} that should be held back"
        if not review.against.is_starting_point:
            says += f", and that revision {review.against.number} holds"
        says += "."
        yield Concern(digest("misses/1", review.against.content_hash), says, is_about_misses=True)
    if relabelled := review.replay.relabelled_safe:
        yield Concern(
            digest("relabelled-safe/1", relabelled),
            f"{counted(len(relabelled), 'case that was', 'cases that were')} imported as unsafe "
            "cannot count as a miss, on the word of a report that nobody adjudicated.",
        )
    if floor is not None and scores.meets(floor) is None:
        yield Concern(
            digest("floor-unmeasured/1", review.revision.content_hash),
            floor_sentence(scores, floor),
        )


def reversed_rollbacks(review: Review) -> list[Rollback]:
    """Earlier rollbacks of which this revision undoes all or part."""
    old, new = review.against.rules, review.revision.rules
    rollbacks = rollbacks_of(review.revision.rulebook_id, with_rules=True)
    earlier = [each for each in rollbacks if each.at <= review.created_at]
    return [rollback for rollback in earlier if rollback.is_reversed_by(old, new)]


def _of_rollbacks(review: Review) -> Iterator[Concern]:
    for rollback in reversed_rollbacks(review):
        approver = rollback.by.name_and_username if rollback.by else "an approver"
        says = (
            f"It brings back a change from revision {rollback.pulled.number}, "
            f"which {approver} rolled back: "
        )
        key = digest(
            "rolled-back/1",
            [rollback.id, review.against.content_hash, review.revision.content_hash],
        )
        yield Concern(key, f"{says}“{rollback.reason}”")


def _of_findings(review: Review) -> Iterator[Concern]:
    for group in review.proof.groups.defer("first", "findings"):
        is_new_fault = group.status == Status.FAILS and group.new and group.kind not in BARRING
        if is_new_fault or group.status == Status.UNDECIDED:
            yield Concern(group.concern, group.title)


def report_cards(rulebook: Rulebook, rules: Rules) -> list[ReportCard]:
    return [report_card(rulebook, name, rules.facts[name]) for name in model_facts(rules)]


def doubts_about_critical_checks(rules: Rules, cards: list[ReportCard]) -> list[tuple[str, str]]:
    """Each doubtful fact on which a critical check rests, with a sentence."""
    words = Words(rules)
    behind = {
        check.id: rules.names_behind(*names_in(check.condition))
        for check in rules.checks
        if check.critical
    }
    found = []
    for card in cards:
        critical = [words.check_name(key) for key, names in behind.items() if card.name in names]
        if critical and card.doubt:
            if len(critical) == 1:
                rests = f"check {listed(critical)} rests"
            else:
                rests = f"checks {listed(critical)} rest"
            says = (
                f"The critical {rests} on a model’s reading of {quoted(card.fact.means)}, "
                f"which {card.doubt}."
            )
            found.append((card.name, says))
    return found


def obstacle_to_judging(user: User, review: Review) -> str:
    """Why this person can neither accept a concern nor sign."""
    revision = review.revision
    if revision.state != State.IN_REVIEW:
        return "This revision is no longer in review."
    if revision.editors.filter(pk=user.pk).exists():
        return "You edited this revision, so you cannot approve it. Another approver must."
    if Permission.APPROVE not in permissions_of(user, revision.rulebook):
        return "Only an approver of this rulebook can approve it."
    if revision.reviews.filter(pk__gt=review.pk).exists() or review.against.state != State.LIVE:
        return (
            "The proof and replay have been run again since you opened this page. "
            "Read the new ones first."
        )
    if not review.is_finished:
        return "The proof and the replay must finish first."
    if _faults(review):
        return (
            "A revision cannot be approved while a guarantee or an example fails, "
            "or the faults above remain."
        )
    if shortfall(revision, review.against):
        return "This revision cannot be approved until its trial has enough cases."
    # A signer may finish the job where another's signature counts again.
    if review.signatures.filter(signer=user).exists() and not has_enough_signatures(review):
        return "You have signed this revision."
    return ""
