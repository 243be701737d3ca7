"""The page for rules that remember: showing a conversation, and making its next step."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, whole
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.resuming import with_present_names
from guardapp.pages.trying.conversation import MOST_TURNS, Conversation, TypedTurn
from guardapp.pages.trying.deciding import is_rating
from guardapp.pages.trying.following import Followed
from guardapp.pages.trying.presenters import ConversationView
from guardapp.pages.trying.steps import GONE, address_of_step, keep_step, kept_step, rewrite_step
from guardapp.pages.trying.turn_form import TurnForm


class ConversationPage:
    """It has one form, for the turn that is being changed or else for the next."""

    def __init__(self, request: Request, rulebook: Rulebook) -> None:
        self._request = request
        self._draft = rulebook.draft
        self._rules = rulebook.draft.pinned_rules
        self._is_rating = is_rating(request, rulebook)

        token = request.GET.get("conversation", "")
        kept = kept_step(request, token) if token else None
        self._is_gone = bool(token) and kept is None
        self._token = token if kept else ""
        self._conversation = kept or Conversation()

        changing = whole(request.GET.get("change"))
        self._is_changing = self._conversation.has_turn(changing)
        self._number = changing if self._is_changing else len(self._conversation.turns) + 1

    def show(self) -> HttpResponse:
        fields = self._turn_to_start_from().under(self._draft).fields
        return self._render(TurnForm(self._rules, "", fields, bound=False))

    def _turn_to_start_from(self) -> TypedTurn:
        if self._is_changing:
            return self._conversation.turns[self._number - 1]
        return self._conversation.unsent or self._carried_on()

    def _carried_on(self) -> TypedTurn:
        """What a service supplies, such as an age, seldom changes between two turns."""
        turns = self._conversation.turns
        last = turns[-1].under(self._draft).facts if turns else {}
        supplied = {name: last[name] for name in last if self._rules.facts[name].read is None}
        return TypedTurn(facts=supplied)

    def act(self) -> HttpResponse:
        fields = self._posted()
        if self._is_gone:  # Taking it for a first turn would quietly start memory afresh.
            return self._render(TurnForm(self._rules, "", fields, bound=False))
        form = TurnForm(self._rules, "", fields, bound=True)
        verb, place, name, answer, *_ = (*str(fields.get("do", "")).split(":", 3), "", "", "")
        number = whole(place)
        if self._conversation.has_turn(number) and not self._is_changing:
            unsent = form.unfinished_turn
            is_untouched = unsent == self._carried_on()
            conversation = replace(self._conversation, unsent=None if is_untouched else unsent)
            if verb == "change":
                return self._go_to(conversation, "turn-form", change=number)
            if verb == "remove":
                return self._remove(conversation, number)
            if verb == "answer":
                return self._answer(conversation, number, name, answer)
        if form.is_valid():
            with form.showing_refusals():
                return self._decide(form.turn)
        return self._render(form)

    def _posted(self) -> Fields:
        posted = self._request.POST
        fields = Fields({name: posted.getlist(name) for name in posted})
        if self._is_rating:
            fields["message"] = fields["reply"] = ""
        return with_present_names(fields, self._rules, self._draft.renamed)

    def _decide(self, turn: TypedTurn) -> HttpResponse:
        conversation = self._conversation.with_turn(self._number, turn)
        if not self._is_changing:
            conversation = replace(conversation, unsent=None)
        return self._go_to(conversation, f"turn-{self._number}", turn=self._number)

    def _remove(self, conversation: Conversation, number: int) -> HttpResponse:
        shorter = conversation.without_turn(number)
        says = f"Turn {number} is removed."
        if shorter.has_turn(number):
            says += " The turns after it are decided again."
        messages.success(self._request, f"{says} Your browser’s Back button undoes this.")
        return self._go_to(shorter, None, turn=number)

    def _answer(
        self, conversation: Conversation, number: int, name: str, answer: str
    ) -> HttpResponse:
        turn = conversation.turns[number - 1].under(self._draft)
        answered = replace(turn, facts={**turn.facts, name: answer})
        return self._go_to(conversation.with_turn(number, answered), f"turn-{number}", turn=number)

    def _go_to(
        self, conversation: Conversation, fragment: str | None, **query: int
    ) -> HttpResponse:
        token = keep_step(self._request, conversation)
        return redirect(address_of_step(self._request, token, fragment, **query))

    def _render(self, form: TurnForm) -> HttpResponse:
        conversation = self._conversation
        followed = Followed(self._draft, conversation, reads_text=not self._is_rating)
        if followed.readings != conversation.readings:
            read = replace(conversation, readings=followed.readings)
            rewrite_step(self._request, self._token, read)
        in_view = self._number if self._is_changing else whole(self._request.GET.get("turn"))
        context = {
            "nav": "try",
            "form": form,
            "number": self._number,
            "is_changing": self._is_changing,
            "is_carried_on": not (form.is_bound or self._is_changing or conversation.unsent),
            "is_rating": self._is_rating,
            "gone": GONE if self._is_gone else "",
            "token": self._token,
            "most_turns": MOST_TURNS,
            "view": ConversationView(self._draft, followed, conversation.origin, in_view),
        }
        return render(self._request, "trying/conversation.html", context)
