"""Opening the conversation that breaks a guarantee."""

from dataclasses import replace

from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, whole
from guardapp.pages.drafts.values import as_typed
from guardapp.pages.findings.presenters import ProofView
from guardapp.pages.findings.views import finished_proof
from guardapp.pages.trying.conversation import Conversation, Origin, TypedTurn
from guardapp.pages.trying.steps import address_of_step, keep_step
from rulebase.english import quoted


def open_finding(request: Request, rulebook: Rulebook) -> HttpResponse:
    """The turns are copied, so that they can be tried again after the draft is mended."""
    query = request.GET
    view = ProofView(finished_proof(rulebook, whole(query["proof"])))
    finding = view.finding(whole(query.get("group")), whole(query.get("finding"), 0))
    if not finding.turns:
        raise Http404
    turns = []
    for told in view.causes.turns(finding):
        for world in finding.turns[told.first - 1 : told.last]:
            # What is remembered is left to the draft, which may now work it out differently.
            names = [name for name in world if name not in view.rules.remembered]
            facts = {name: as_typed(world[name]) for name in names}
            turns.append(TypedTurn(facts=facts, mattering=list(told.facts)))
    guarantee = view.causes.guarantees[finding.about[0]]
    origin = Origin(
        guarantee.id,
        quoted(view.causes.title(guarantee)),
        view.proof.content_hash,
        view.review.revision.number if view.review else None,
    )
    token = keep_step(request, replace(Conversation().with_turns(turns), origin=origin))
    return redirect(address_of_step(request, token))
