"""The pages that list the draft's items."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from extraction.facts.observing import heading_for
from guardapp.archive.columns import headings_of, unclaimed_columns
from guardapp.archive.segments import Extent, archive_size
from guardapp.archive.work import READ, model_facts
from guardapp.authoring.drafts import stamp
from guardapp.authoring.models import Rulebook
from guardapp.jobs.models import Job, JobState
from guardapp.pages.access import Request, page
from guardapp.pages.examples.blinding import HIDDEN
from guardapp.pages.examples.tags import CaseNote, case_notes
from rulebase import edits
from rulebase.conditions import names_in
from rulebase.english import listed
from rulebase.memory_shapes import promise_of
from rulebase.patterns import PatternRead
from rulebase.remembering import made_facts
from rulebase.renaming import renaming_between
from rulebase.rulebook import Guarantee
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import NOUNS, facts_using, item_rule, item_title
from rulebase.wording.rules import Words, amount
from rulebase.wording.thresholds import threshold_warnings

PAGE_OF = {
    "checks": "draft",
    "settings": "draft",
    "defaults": "draft",
    "facts": "facts",
    "terms": "facts",
    "calculations": "facts",
    "lists": "facts",
    "guarantees": "promises",
    "safe": "promises",
    "examples": "promises",
    "impossible": "assumptions",
    "exclusions": "assumptions",
    "hazards": "hazards",
}


@dataclass
class Row:
    section: str
    key: str
    item: Any
    title: str
    rule: str
    mark: str
    notes: list[str]
    warnings: list[str]

    # Only for a fact that a model reads.
    by_model: bool = False
    job: Job | None = None  # its reading of the archive, unless that is done
    was_read: datetime | None = None

    case: CaseNote | None = None  # only for an example that points at one
    needs_a_check: bool = False  # only for a promise that no check is there to keep


def rows_of(rulebook: Rulebook, section: str, keys: list[str] | None = None) -> list[Row]:
    words = Words(rulebook.draft.rules)
    renaming = renaming_between(rulebook.live.rules, rulebook.draft.pinned_rules)
    live = edits.items_of(renaming.rulebook, section)
    renamed = set()
    if section in edits.VOCABULARY:
        renamed = {*renaming.names.values(), *renaming.choices}
    items = edits.items_of(words.rulebook, section)
    as_submitted = edits.items_of(rulebook.draft.pinned_rules, section)
    if keys is None:
        keys = list(items)
    rows = []
    for key in keys:
        item = items[key]
        title = item_title(words, section, key, item)
        rule = item_rule(words, section, item)
        mark = ""
        if key not in live:
            mark = "New"
        elif key in renamed or _stamp_of(live[key]) != _stamp_of(as_submitted[key]):
            mark = "Changed"
        row = Row(
            section=section,
            key=key,
            item=item,
            title=title,
            rule="" if rule == title else rule,
            mark=mark,
            notes=_notes_on(words, section, key, item),
            warnings=list(threshold_warnings(words, section, item)),
        )
        if section == "guarantees":
            row.needs_a_check = _needs_a_check(words.rulebook, item)
        rows.append(row)
    return rows


def _needs_a_check(rules: Rules, guarantee: Guarantee) -> bool:
    promise = promise_of(guarantee, rules)
    if promise is None:
        return False
    remembered = [name for name in names_in(promise.due) if name in rules.remembered]
    checks = (check for name in remembered for check in rules.checks_resting_on[name])
    # Another check may share what is remembered, and ask nothing of what is promised.
    promised = set(rules.facts_in(promise.without))
    return all(promised.isdisjoint(rules.facts_in(check.condition)) for check in checks)


def _stamp_of(item: Any) -> str:
    return stamp(edits.as_authored(item))


def _notes_on(words: Words, section: str, key: str, item: Any) -> list[str]:
    notes = []
    if getattr(item, "overrides", None):
        notes.append(f"Sets aside {listed(map(words.check_name, item.overrides))}.")
    if section == "facts" and item.assume is not None:
        notes.append(f"Assumed to be {amount(item, item.assume)} when unknown.")
    if section == "lists":
        notes.append(facts_using(words, key))
    return notes


@page()
def facts(request: Request, rulebook: Rulebook) -> HttpResponse:
    rows = rows_of(rulebook, "facts")
    headings = headings_of(rulebook)
    rare_headings = Extent.current(rulebook).unlisted_headings
    jobs = {
        job.arguments["fact"]: job
        for job in Job.objects.filter(handler=READ.handler, rulebook=rulebook.pk).order_by("pk")
    }
    made = made_facts(rulebook.draft.rules)
    for row in rows:
        if row.key in made:
            row.notes.append("It was made for you, and goes when nothing uses it.")
        # The fact's form shows the pattern to those who want it.
        if isinstance(row.item.read, PatternRead):
            row.rule = row.rule.replace(f"the pattern “{row.item.read.pattern}”", "a pattern")
            if row.item.read.phrases:
                row.notes.append("It finds only these exact spellings. Open it to find more.")
        rare = rare_headings & {row.item.column or row.key}
        if heading := heading_for(row.key, row.item, [*headings, *rare]):
            row.notes.append(f"The archive’s column “{heading}” supplies it.")
        elif headings and row.item.read is None:
            row.warnings.append(
                "No column of the archive supplies it, so it is unknown in every archived case."
            )
        job = jobs.get(row.key)
        row.by_model = row.item.needs_model
        if job is not None and job.state == JobState.DONE:
            row.was_read = job.created_at
        else:
            row.job = job
    context = {
        "facts": [row for row in rows if row.item.memory is None],
        "remembered": [row for row in rows if row.item.memory is not None],
        "terms": rows_of(rulebook, "terms"),
        "calculations": rows_of(rulebook, "calculations"),
        "lists": rows_of(rulebook, "lists"),
        "columns": list(unclaimed_columns(rulebook)),
    }
    by_model = model_facts(rulebook.draft.rules) if archive_size(rulebook) else []
    return render(request, "drafts/facts.html", context | {"by_model": by_model, "nav": "facts"})


@page()
def sections(request: Request, rulebook: Rulebook, name: str) -> HttpResponse:
    context = {section: rows_of(rulebook, section) for section in NOUNS if PAGE_OF[section] == name}
    if "examples" in context:
        _add_cases(request, context["examples"])
    return render(request, f"drafts/{name}.html", {**context, "nav": name})


def _add_cases(request: Request, examples: list[Row]) -> None:
    notes = case_notes(request, request.rulebook.draft.rules)
    for row in examples:
        row.case = notes.get(row.key)
        if row.case and row.case.is_blind:
            row.title = row.item.text or "An example"
            row.rule = HIDDEN
