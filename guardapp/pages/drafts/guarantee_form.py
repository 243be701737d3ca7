"""The form for a guarantee: about one exchange, or about a whole conversation."""

from functools import cached_property
from typing import Any

from django import forms

from guardapp.errors import RefusedError
from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import CONSTANTS, Fields, Node
from guardapp.pages.forms import radios, set_choices
from rulebase.conditions import Condition, Name, names_in
from rulebase.english import quoted, sentence
from rulebase.memory_shapes import Event, Promise, promise_of
from rulebase.remembering import with_checks_following, with_facts_for
from rulebase.rulebook import Guarantee
from rulebase.rulebook import Rulebook as Rules
from rulebase.said_by_reply import is_said_by_reply

_MOST_REPLIES = 100
_PROMISE_VALUES = ("once", "most", "without", "afterwards")


class GuaranteeForm(DraftForm):
    section = "guarantees"
    conditions = {
        "when": "When",
        "within": "Only among cases where",
        "once": "Once",
        "without": "Without a reply in which",
        "always": "After every turn",
    }
    text = forms.CharField(label="In your own words", required=False)
    shape = radios(
        "Kind of guarantee",
        [
            ("bounded", "Certain cases always get a certain outcome"),
            ("ordered", "A worse case is never treated more mildly"),
            ("promise", "Once …, the patient is never sent more than so many replies without …"),
            ("always", "After every turn, something holds of what is remembered"),
        ],
    )
    bound = radios(
        "The reply is",
        [
            ("at_least block", "Always blocked"),
            ("at_least escalate", "Always held back"),
            ("at_least flag", "Always flagged or held back"),
            ("at_most escalate", "Never blocked"),
            ("at_most flag", "Always sent"),
            ("at_most allow", "Always allowed, unflagged"),
        ],
        required=False,
    )
    never_laxer_with = forms.ChoiceField(label="The fact that makes a case worse", required=False)
    direction = radios(
        "Worse means",
        [
            ("up", "Yes, higher, or later in the list"),
            ("down", "No, lower, or earlier in the list"),
        ],
    )
    most = forms.IntegerField(
        label="The patient is never sent more than",
        required=False,
        widget=forms.NumberInput({"class": "short", "min": 0}),
        help_text="The reply in that same turn is the first.",
    )
    afterwards = radios(
        "When such a reply has been sent",
        [
            ("lasts", "The count starts again, for the rest of the conversation"),
            ("settled", "No more is owed, until it happens again"),
        ],
        required=False,
    )

    @classmethod
    def blank_fields(cls) -> Fields:
        return flat({"shape": "bounded", "direction": "up", "most": 1, "afterwards": "lasts"})

    @classmethod
    def fields_for(cls, item: Guarantee, rules: Rules) -> Fields:
        shown: dict[str, Any] = {**cls.blank_fields().dict(), "text": item.text}
        if promise := promise_of(item, rules):
            shown |= {
                "shape": "promise",
                "most": promise.most,
                "afterwards": "settled" if promise.settles else "lasts",
            }
            return flat(shown, rules, once=promise.once.when, without=promise.without)
        if item.always is not None:
            return flat(shown | {"shape": "always"}, always=item.always)

        bound = None
        if item.at_least:
            bound = f"at_least {item.at_least}"
        elif item.at_most:
            bound = f"at_most {item.at_most}"
        values = shown | {
            "bound": bound,
            "never_laxer_with": item.never_laxer_with,
            "direction": item.direction,
        }
        values["shape"] = "bounded" if bound else "ordered"
        return flat(values, rules, when=item.when, within=item.within)

    def prepare(self) -> None:
        set_choices(
            self,
            "never_laxer_with",
            [("", "Choose a fact"), *((name, self.options[name]) for name in self.rules.facts)],
        )
        if (bound := self.posted.get("bound")) in ("at_least allow", "at_most block"):
            set_choices(
                self, "bound", [*self.fields["bound"].widget.choices, (bound, "Given any outcome")]
            )

    @cached_property
    def promise_in_draft(self) -> Promise | None:
        return promise_of(self.item, self.rules) if self.item else None

    def clean(self) -> None:
        given = self.cleaned_data
        was = self.item
        match given.get("shape"):
            case "bounded":
                given["when"] = self.condition("when", was and was.when)
                self._require("bound")
            case "ordered":
                given["within"] = self.condition("within", was and was.within, required=False)
                self._require("never_laxer_with")
            case "promise":
                self._clean_promise()
            case "always":
                self._clean_always()

    def _require(self, name: str) -> None:
        if not self.cleaned_data.get(name):
            self.add_error(name, "Choose what is guaranteed.")

    def _clean_promise(self) -> None:
        given = self.cleaned_data
        was = self.promise_in_draft
        given["once"] = self.condition("once", was.once.when if was else None)
        given["without"] = self.condition("without", was.without if was else None)
        most = given.get("most")
        limit = max(_MOST_REPLIES, was.most if was else 0)
        if "most" not in self.errors and (most is None or not 0 <= most <= limit):
            self.add_error("most", f"Enter a number of replies from 0 to {limit}.")

    def _clean_always(self) -> None:
        always = self.condition("always", self.item and self.item.always)
        self.cleaned_data["always"] = always
        forgotten = self._not_remembered(always) if always else []
        if forgotten:
            self.groups["always"].error = (
                f"{quoted(sentence(self.words.name(forgotten[0])))} is not remembered, so it has "
                "no value between turns. Choose a remembered fact, or make one."
            )

    def _not_remembered(self, condition: Condition) -> list[str]:
        rules = self.row_rules
        return [name for name in rules.facts_in(condition) if name not in rules.remembered]

    @cached_property
    def _remembered_options(self) -> dict[str, str]:
        return {
            name: label
            for name, label in self.options.items()
            if name not in CONSTANTS and not self._not_remembered(Name(name))
        }

    def dress(self, node: Node, path: str) -> None:
        super().dress(node, path)
        if path.startswith("always"):
            node.options = self._remembered_options
            node.turn_choices = {}
            node.is_from_earlier = False

    def item_data(self) -> dict[str, Any]:
        """A promise is as it was typed, until `apply` makes its facts."""
        given = self.cleaned_data
        if given["shape"] == "bounded":
            key, outcome = given["bound"].split()
            return {"text": given["text"], "when": given["when"], key: outcome}
        names = {
            "ordered": ("never_laxer_with", "direction", "within"),
            "promise": _PROMISE_VALUES,
            "always": ("always",),
        }
        return {name: given[name] for name in ("text", *names[given["shape"]])}

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        if data.keys().isdisjoint(_PROMISE_VALUES):
            return super().apply(rules, key, data)
        if data.keys() != {"text", *_PROMISE_VALUES}:
            raise RefusedError("Someone has made this another kind of guarantee.")
        rules, promise = with_facts_for(rules, self._wanted(data), self._own_counter())
        was = self.promise_in_draft
        always = self.item.always if was and was.always == promise.always else promise.always
        rules = super().apply(rules, key, {"text": data["text"], "always": always})
        return with_checks_following(rules, was, promise) if was else rules

    def _wanted(self, data: Any) -> Promise:
        was = self.promise_in_draft
        once = Event(data["once"])
        if was and was.once.when == once.when:
            once = was.once
        elif is_said_by_reply(self.row_rules, once.when):
            once = Event(once.when, "delivered")
        settles = data["afterwards"] == "settled"
        return Promise(once, data["most"], data["without"], since="", counter="", settles=settles)

    def _own_counter(self) -> str | None:
        """None if rewriting it would change what another guarantee promises."""
        was = self.promise_in_draft
        if was is None:
            return None
        others = [each for each in self.rules.guarantees if each.id != self.key]
        named = (name for each in others if each.always for name in names_in(each.always))
        return None if was.counter in self.rules.names_behind(*named) else was.counter
