"""Setting up a round."""

import secrets

import numpy as np
from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from guardapp.archive import selection
from guardapp.archive.attributes import not_supplying, offered
from guardapp.archive.segments import Extent, NotIndexedError, Positions, usable_positions
from guardapp.archive.work import model_facts, request_index
from guardapp.authoring.models import Role, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, page
from guardapp.pages.archive.left_out import attributes_left_out
from guardapp.pages.archive.listing import Listing
from guardapp.pages.forms import Form, Paragraphs, posted, radios, set_choices, tick_boxes
from guardapp.rating.actions import MOST_ITEMS, create_round
from guardapp.rating.questions import possible_questions
from guardapp.rating.sampling import sample
from guardapp.review.models import Replay
from rulebase.english import quoted
from rulebase.outcomes import OUTCOMES

_SHORT = {"class": "short"}
_CASES_FOR_A_REPORT_CARD = 100


def _to_measure(rulebook: Rulebook, name: str) -> dict[str, object]:
    """What the form starts with, for a round that is to give one fact its report card."""
    fact = rulebook.draft.rules.facts.get(name)
    if fact is None:
        return {}
    return {
        "name": f"Report card for {quoted(fact.means)}",
        "questions": [name],
        "size": _CASES_FOR_A_REPORT_CARD,
    }


class RoundForm(Form):
    name = forms.CharField(max_length=200)
    method = radios("Which cases", (), initial="random")
    stratum = forms.ChoiceField(label="The same number from each", required=False)
    replay = forms.ChoiceField(label="Revision", required=False)
    unsure = forms.ChoiceField(label="Fact", required=False)
    size = forms.IntegerField(
        label="How many",
        initial=50,
        min_value=1,
        max_value=MOST_ITEMS,
        widget=forms.NumberInput(_SHORT),
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=10**9,
        widget=forms.NumberInput(_SHORT),
        help_text="The same seed draws the same cases again.",
    )
    questions = tick_boxes(
        "Questions", error_messages={"required": "Choose at least one question."}
    )
    guidance = Paragraphs("Guidance for raters", 3, required=False)
    raters = tick_boxes("Raters", error_messages={"required": "Choose the raters."})
    ratings_needed = forms.IntegerField(
        label="Ratings of each case",
        initial=2,
        min_value=2,
        max_value=20,
        widget=forms.NumberInput(_SHORT),
    )

    def __init__(self, request: Request, rulebook: Rulebook) -> None:
        from_list = request.GET.get("filter")
        super().__init__(
            posted(request),
            initial={
                "seed": secrets.randbelow(10_000),
                **({"method": "filter"} if from_list else {}),
                **_to_measure(rulebook, request.GET.get("fact", "")),
            },
        )
        self._request = request
        self._rulebook = rulebook
        self._extent = Extent.current(rulebook)
        rules = rulebook.draft.rules
        replays = (
            Replay.objects.filter(revision__rulebook=rulebook)
            .exclude(hash="")
            .order_by("pk")
            .values_list("revision__number", "pk")
        )
        methods = [("random", "A random sample"), ("stratified", "A stratified sample")]
        if replays:
            methods.append(("changed", "Those that a revision changes"))
        if model_facts(rules):
            methods.append(("unsure", "Those that a model was unsure of"))
        if from_list:
            methods.append(("filter", "Those in the list you came from"))
        set_choices(self, "method", methods)
        attributes = self._extent.attributes
        facts = rules.facts.items()
        # A column that supplies a fact is offered too, however many there are.
        passed_over = set(not_supplying(attributes, facts)) - offered(attributes, facts).keys()
        strata = [name for name in attributes if name not in passed_over]
        self.fields["stratum"].help_text = attributes_left_out(self._extent, strata, rules)
        set_choices(
            self,
            "stratum",
            [
                ("", "Outcome under the live revision"),
                *((name, name) for name in strata),
            ],
        )
        set_choices(
            self,
            "replay",
            [
                (pk, f"Revision {number}")
                for number, pk in sorted(dict(replays).items(), reverse=True)
            ],
        )
        set_choices(
            self, "unsure", [(name, rules.facts[name].means) for name in model_facts(rules)]
        )
        set_choices(
            self,
            "questions",
            [
                (key, question.text)
                for key, question in possible_questions(rulebook.draft.rules).items()
            ],
        )
        set_choices(
            self,
            "raters",
            [
                (user.pk, user.name_and_username)
                for user in rulebook.people_with(Role.RATER).order_by("username")
            ],
        )

    def strata(self) -> tuple[list[Positions], str]:
        """The cases to draw from, and how to say so."""
        given = self.cleaned_data
        extent = self._extent
        live = self._rulebook.live
        if given["method"] == "random":
            return [usable_positions(self._rulebook)], "A random sample of the archive"
        if given["method"] == "stratified":
            key = extent.outcome_key(live.rules, live.content_hash)
            name = given["stratum"]
            if name:
                tests = [selection.with_attribute(name, value) for value in extent.attributes[name]]
            else:
                tests = [selection.with_outcome(key, [outcome]) for outcome in OUTCOMES]
            return [
                selection.select(extent, [test]) for test in tests
            ], f"A sample stratified by {name or 'live outcome'}"
        if given["method"] == "unsure":
            rules = self._rulebook.draft.pinned_rules
            name = given["unsure"] or model_facts(rules)[0]
            unknown = selection.select(extent, [selection.where_unknown(extent, rules, name)])
            return [
                unknown
            ], f"Cases in which the model could not tell {quoted(rules.facts[name].means)}"
        is_filter = given["method"] == "filter"
        listing = Listing(
            self._request,
            QueryDict(
                self._request.GET["filter"] if is_filter else f"replay={given['replay']}&changed=1"
            ),
        )
        found = np.intersect1d(
            listing.searched(listing.positions), usable_positions(self._rulebook)
        )
        if is_filter:
            return [found], "Cases from a filtered list"
        return [found], f"Cases whose outcome revision {listing.revisions[-1].number} changes"


@page(Permission.LEAD)
def new_round(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = RoundForm(request, rulebook)
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            try:
                strata, drawn = form.strata()
            except NotIndexedError:
                request_index(rulebook)
                raise RefusedError(
                    "The archive has not been read for this yet. "
                    "Try again shortly, or have the model read it first."
                ) from None
            round_ = create_round(
                actor=request.user,
                rulebook=rulebook,
                positions=sample(strata, given["size"], given["seed"]),
                drawn=f"{drawn} (seed {given['seed']}).",
                is_representative=given["method"] == "random",
                questions=[
                    possible_questions(rulebook.draft.rules)[key] for key in given["questions"]
                ],
                raters=list(rulebook.people_with(Role.RATER).filter(pk__in=given["raters"])),
                **{name: given[name] for name in ("name", "guidance", "ratings_needed")},
            )
            return redirect("round", rulebook.pk, round_.pk)
    return render(request, "rating/new_round.html", {"form": form, "nav": "rounds"})
