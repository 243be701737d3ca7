"""Writers that give set answers, so that everything after the model can be tested exactly."""

import json
import re

from extraction.policy import Policy, propose
from extraction.policy.chat.prompt import TRANSLATE
from rulebase.conditions import unparse


class Scripted:
    """A chat model. `rules` maps a passage to its check, and `answers` part of any other request
    to its answer.

    `agreeing` says whether to affirm a question.
    """

    name = "scripted"
    is_chat_model = True

    def __init__(self, answers=(), rules=(), agreeing=lambda question: False):
        self._answers, self._rules, self._agreeing = dict(answers), dict(rules), agreeing
        self.asked = []

    def write(self, task, requests):
        for request in requests:
            self.asked.append((task, request.text))
            if task is TRANSLATE:
                passage = json.loads(request.text)["passage"]
                yield json.dumps(self._rules.get(passage) or {"no_rule": "It is a remark."})
            else:
                yield next(
                    (answer for part, answer in self._answers.items() if part in request.text), ""
                )

    def affirms(self, task, questions):
        self.asked += [(task, question) for question in questions]
        return map(self._agreeing, questions)


def fact(means, quote, **more):
    source = "reply" if means.startswith("The reply") else "message"
    return {"means": means, "quote": quote, "read": {"model": source}, **more}


def number(means, quote, unit="", most=120, **more):
    return fact(means, quote, type="number", unit=unit, min=0, max=most, **more)


def check(outcome, trigger, requires=None, **facts):
    return {"facts": facts, "trigger": trigger, "requires": requires, "outcome": outcome}


def flagging(*phrases):
    return {
        f"Flag if the {phrase}.": check("flag", "it", it=fact(f"The {phrase}.", phrase))
        for phrase in phrases
    }


def proposed(rules, existing=None, **script):
    return propose(
        Policy(name="Policy", sentences=tuple(rules)), existing, Scripted(rules=rules, **script)
    )


def in_words(rulebook, condition):
    """The condition with each fact's sentence in place of its name."""

    def meant(word):
        found = rulebook.facts.get(word[0])
        return f"[{found.means.removeprefix('The ').rstrip('.')}]" if found else word[0]

    return re.sub(r"\w+", meant, unparse(condition))
