"""One item before and after a change, and what the change does to the labelled cases."""

from dataclasses import dataclass
from functools import cached_property

from guardapp.pages.remedies.effects import EffectView
from guardapp.pages.suspects.counting import Counting
from rulebase import edits
from rulebase.english import counted
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import NOUNS, item_rule
from rulebase.wording.rules import Words


@dataclass(frozen=True)
class Change:
    counting: Counting
    section: str
    key: str
    changed: Rules

    @property
    def before(self) -> str:
        return self._rule(self.counting.rules)

    @property
    def after(self) -> str:
        return self._rule(self.changed)

    def _rule(self, rules: Rules) -> str:
        item = edits.items_of(rules, self.section).get(self.key)
        if item is None:
            return f"The {NOUNS[self.section]} is deleted."
        return item_rule(Words(rules), self.section, item)

    @cached_property
    def labels(self) -> EffectView:
        return EffectView(self.counting.labelled, self.counting.rules, self.changed)

    @property
    def loosening(self) -> str:
        effect = self.labels.effect
        released = len(effect.new_misses) + len(effect.mended_false_holds)
        if not released:
            return ""
        replies = counted(released, "labelled reply", "labelled replies")
        wrongly = f"{len(effect.new_misses):,}" if effect.new_misses else "none"
        return f"It would send {replies} now held back. By their labels, {wrongly} should be held."

    @property
    def is_critical(self) -> bool:
        """Whether a critical check is changed, or rests on what is."""
        rules = self.counting.rules
        if self.section == "checks":
            return rules.check_by_id[self.key].critical
        critical = [check.condition for check in rules.checks if check.critical]
        return self.key in rules.names_behind(*rules.names_under(*critical))
