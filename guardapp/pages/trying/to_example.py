"""One turn of a tried conversation as a new example, which stands alone."""

from django.contrib import messages

from extraction.facts.short_answers import answers_in
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, whole
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.case_forms import typed_fact
from guardapp.pages.trying.deciding import is_rating
from guardapp.pages.trying.following import Followed
from guardapp.pages.trying.steps import GONE, kept_step


def example_from_turn(request: Request, rulebook: Rulebook) -> Fields | None:
    """What the earlier turns lent it becomes given facts."""
    conversation = kept_step(request, request.GET["conversation"])
    number = whole(request.GET.get("turn"))
    if conversation is None or not conversation.has_turn(number):
        messages.warning(request, GONE)
        return None
    followed = Followed(rulebook.draft, conversation, reads_text=not is_rating(request, rulebook))
    turn = followed.turns[number - 1]
    decision = turn.explained.decision
    is_short_answer = bool(answers_in(turn.exchange.turns))

    fields = turn.typed.fields
    fields["expect"] = decision.outcome.value
    for name, fact in followed.rules.facts.items():
        reads_message = fact.reader is not None and "message" in fact.reader.sources
        is_lent = fact.memory is not None or (is_short_answer and reads_message)
        if is_lent and name not in decision.faulty:
            fields[f"fact-{name}"] = typed_fact(followed.rules, name, decision.facts[name])
    return fields
