"""Where each cause of a reported case leads."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse

from extraction.facts.teaching import can_be_taught
from guardapp.archive.fact_keys import fact_key
from guardapp.archive.models import MISSING_TURN
from guardapp.incidents.models import Incident
from guardapp.pages.access import Request
from rulebase.diagnosis.causes import Cause, HeldAsSuspect, Misread, MisreadTogether, NoCheck
from rulebase.english import listed, quoted, sentence
from rulebase.word_edits import is_searched_for

_MOST_FACTS_BEHIND = 3
REMEMBERED = (
    "This fact is remembered, not read from this turn. If it is wrong, an earlier turn was "
    "misread, or the fact changes at the wrong time."
)
_NO_EARLIER_TURN = (
    "This fact is remembered, and the case is a first turn, so the fact had its starting value. "
    "If the patient had written before, the case came without its conversation."
)


@dataclass(frozen=True)
class Lead:
    """A link to a remedy or, with no address, the reason why there is none."""

    says: str
    address: str = ""
    about: str = ""  # the fact, where the cause has several
    is_read_otherwise: bool = False  # by the draft, as after this remedy has been applied


def remedy_leads(request: Request, incident: Incident, cause: Cause) -> list[Lead]:
    if isinstance(cause, Misread):
        return _for_misread(request, incident, cause.fact)
    if isinstance(cause, MisreadTogether):
        facts = incident.occasion.rules.facts
        return [
            lead
            for name in cause.about
            for lead in _for_misread(request, incident, name, quoted(sentence(facts[name].means)))
        ]
    return list(_for_rules(request, incident, cause))


def _for_rules(request: Request, incident: Incident, cause: Cause) -> Iterator[Lead]:
    fixes = reverse(
        "case_fixes", args=[incident.rulebook_id, incident.pk], query={"cause": cause.key}
    )
    if isinstance(cause, NoCheck):
        if request.can["edit"]:
            query = {"incident": incident.pk}
            form = reverse("edit", args=[incident.rulebook_id, "checks"], query=query)
            yield Lead("Begin a new check", form)
        elif cause.patches:
            yield Lead("See what a new check would do", fixes)
    elif isinstance(cause, HeldAsSuspect) and not cause.patches:
        yield Lead("No check can release a suspect case. Look at the facts that made it suspect.")
    else:
        yield Lead("Find a checked fix", fixes)


def _for_misread(request: Request, incident: Incident, name: str, about: str = "") -> list[Lead]:
    occasion = incident.occasion
    if name not in occasion.rules.remembered or occasion.evidence[name].source == "column":
        return [_for_fact(incident, name, about)]
    previous = incident.case.previous
    if previous is None:
        leads = [Lead(_NO_EARLIER_TURN, about=about)]
    elif previous == MISSING_TURN:
        leads = [
            Lead("The turn before is not in the archive, so nothing was remembered.", "", about)
        ]
    else:
        turn = reverse("case", args=[incident.rulebook_id, previous + 1])
        leads = [Lead(REMEMBERED, about=about), Lead("Open the turn before", turn)]
    if request.can["edit"]:
        leads += _forms_behind(incident, name)
    return leads


def _forms_behind(incident: Incident, name: str) -> Iterator[Lead]:
    """The forms of a remembered fact and of the facts that change it. Each previews this case."""
    rules = incident.rulebook.draft.rules
    if name not in rules.remembered:
        return

    def form_of(fact: str) -> str:
        query = {"incident": incident.pk}
        return reverse("edit", args=[incident.rulebook_id, "facts", fact], query=query)

    behind = [each for each in rules.names_behind(name) if each in rules.facts]
    for read in [each for each in behind if rules.facts[each].reader][:_MOST_FACTS_BEHIND]:
        yield Lead(
            "Change how it is read", form_of(read), quoted(sentence(rules.facts[read].means))
        )
    yield Lead("Change what is remembered", form_of(name))


def _for_fact(incident: Incident, name: str, about: str = "") -> Lead:
    occasion = incident.occasion
    fact, evidence = occasion.rules.facts[name], occasion.evidence[name]
    if evidence.source == "column" or fact.reader is None:
        return Lead(supplied_sentence(incident, evidence.source == "column"), about=about)
    texts = incident.case.exchange.texts
    if not incident.case.erased_at and not any(texts.get(each) for each in fact.reader.sources):
        missing = listed(fact.reader.sources, "or")
        return Lead(f"The case has no {missing}, so no reader could have told.", about=about)
    address = reverse("mend_reading", args=[incident.rulebook_id, incident.pk, name])
    if is_searched_for(fact):
        was_found = evidence.observed is not False and evidence.spans
        says = "Change its words" if was_found else "Add the missed words"
    else:
        says = "Teach the fact" if can_be_taught(fact) else "Mend the fact"
    in_draft = incident.rulebook.draft.pinned_rules.facts.get(name, fact)
    return Lead(says, address, about, fact_key(name, in_draft) != fact_key(name, fact))


def supplied_sentence(incident: Incident, was_sent: bool) -> str:
    is_live = incident.case.source_id is None
    source = "what the caller sent" if is_live else "the file that was imported"
    how = (
        "was taken from the case as it came"
        if was_sent
        else "has no reader, and did not come with the case"
    )
    return f"This fact {how}. If that is wrong, the fault lies with {source}, not with a reader."
