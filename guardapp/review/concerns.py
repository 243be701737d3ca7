"""What stands between a revision and a signature: faults that bar it, and concerns that need a written reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db.models import Q

from guardapp.accounts.models import User
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Rulebook, State
from guardapp.authoring.permissions import Permission, permissions_of
from guardapp.rating.labels import ReportCard, report_card
from guardapp.review.models import Acceptance, Review
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.proof.findings import Kind, Status
from rulebase.replay.rates import Moves
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.changes import differences
from rulebase.wording.english import listed, quoted
from rulebase.wording.rules import Words

BARRING = (Kind.INCONSISTENT, Kind.GUARANTEE, Kind.EXAMPLE)
_LOOSER = {
    "looser": "Some possible cases get a milder outcome than they do today.",
    "mixed": "Some possible cases get a milder outcome than they do today.",
    "undecided": "The prover could not tell in time whether any case gets a milder outcome.",
    "not_checked": "A fact changed its type or unit, so nothing shows that no case gets a milder outcome.",
}


@dataclass(frozen=True)
class Concern:
    key: str
    says: str
    acceptance: Acceptance | None = None


def bars(review: Review) -> list[str]:
    """An example that no model could read may be a failing one."""
    barring = Q(kind__in=BARRING, status=Status.FAILS) | Q(kind=Kind.EXAMPLE, status=Status.NOT_CHECKED)
    return list(review.proof.groups.filter(barring).values_list("title", flat=True))


def concerns(review: Review) -> list[Concern]:
    """For a finished review. An acceptance from an earlier revision counts while its concern is unchanged."""
    found = [*_of_the_change(review), *_of_findings(review)]
    acceptances = review.revision.rulebook.acceptances.filter(concern__in=[concern.key for concern in found])
    accepted = {each.concern: each for each in acceptances.select_related("by", "revision").order_by("-pk")}
    return [replace(concern, acceptance=accepted.get(concern.key)) for concern in found]


def _of_findings(review: Review) -> Iterator[Concern]:
    for group in review.proof.groups.defer("first"):
        is_new_fault = group.status == Status.FAILS and group.new and group.kind not in BARRING
        if is_new_fault or group.status == Status.UNDECIDED:
            yield Concern(group.concern, group.title)


def _deciding(rules: Rules) -> object:
    """All that bears on an outcome, so that rewording a check does not reopen a loosening already accepted."""
    data = to_data(rules.replace(name="-", fallback="", safe=(), guarantees=(), examples=()))
    checks = [
        {k: v for k, v in each.items() if k not in ("text", "source", "fallback", "readings")}
        for each in data.get("checks", [])
    ]
    return data | {"checks": checks}


def _of_the_change(review: Review) -> Iterator[Concern]:
    old, new = review.against.rules, review.revision.rules
    both = [_deciding(old), _deciding(new)]
    # A changed reader can release archived cases even though, fact for fact, nothing is looser.
    milder = Moves(review.replay.report["moves"]).where(lambda was, now: now.rank < was.rank)
    if says := _LOOSER.get(
        review.proof.summary["verdict"], "Some archived cases get a milder outcome." if milder else ""
    ):
        yield Concern(digest("looser/1", both), says)
    if "clinician_no_longer_called" in review.proof.exact["change"]:
        yield Concern(digest("uncalled/1", both), "In some cases a clinician is called today, and would not be.")
    words, now = Words(old), {guarantee.id: guarantee for guarantee in new.guarantees}
    for guarantee in old.guarantees:
        if (was := _promise(old, guarantee.id)) != (
            promise := _promise(new, guarantee.id) if guarantee.id in now else None
        ):
            fate = "changed, and may be weaker" if promise else "deleted"
            says = f"The guarantee {quoted(words.title(guarantee))} is {fate}."
            yield Concern(digest("guarantee/1", [was, promise]), says)
    ruled_out = [to_data(each.when) for each in new.impossible if each.when not in [was.when for was in old.impossible]]
    ruled_out += [list(group) for group in new.exclusions if group not in old.exclusions]
    if ruled_out and old.guarantees:
        says = (
            "More cases are now called impossible. The guarantees are no longer proved of those, which become suspect."
        )
        yield Concern(digest("ruled-out/1", ruled_out), says)
    # The comparison takes facts as given, and suspect cases as outside it, so these can loosen unseen.
    for each in differences(old, new):
        is_reread = each.section == "facts" and each.key in old.deciding_facts and each.aspect in ("meaning", "source")
        is_milder = (each.section, each.key) == ("settings", "if_suspect") and new.if_suspect.rank < old.if_suspect.rank
        if is_reread or is_milder or (each.section == "examples" and each.needs_attention):
            yield Concern(
                digest("difference/1", [str(each), to_data(new.facts[each.key]) if is_reread else None]), str(each)
            )


def _promise(rules: Rules, guarantee_id: str) -> object:
    """A guarantee is weakened just as well by rewriting a term in it."""
    guarantee = next(each for each in rules.guarantees if each.id == guarantee_id)
    terms = {
        name: rules.terms[name].when
        for name in rules.names_under(*filter(None, [guarantee.when]))
        if name in rules.terms
    }
    return to_data((guarantee.model_copy(update={"text": ""}), terms))


def report_cards(rulebook: Rulebook, rules: Rules) -> list[ReportCard]:
    return [report_card(rulebook, name, rules.facts[name]) for name in model_facts(rules)]


def doubts_about_critical_checks(rules: Rules, cards: list[ReportCard]) -> list[tuple[str, str]]:
    """Each doubtful fact on which a critical check rests, with a sentence."""
    words, found = Words(rules), []
    for card in cards:
        critical = [words.check_name(check.id) for check in rules.checks_resting_on[card.name] if check.critical]
        if critical and card.doubt:
            rests = ("check {} rests" if len(critical) == 1 else "checks {} rest").format(listed(critical))
            says = f"The critical {rests} on a model’s reading of {quoted(card.fact.means)}, which {card.doubt}."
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
        return "The proof and replay have been run again since you opened this page. Read the new ones first."
    if not review.is_finished:
        return "The proof and the replay must finish first."
    if bars(review):
        return "A revision cannot be approved while a guarantee or an example fails, or the faults above remain."
    if review.signatures.filter(signer=user).exists():
        return "You have signed this revision."
    return ""
