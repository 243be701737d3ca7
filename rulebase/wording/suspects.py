"""The suspects behind misses and false holds, and their edits, in sentences."""

from rulebase.conditions import AtLeast, Condition
from rulebase.english import counted, listed, quoted, sentence
from rulebase.suspects import Edit, EditKind, Misreading, Ranking, Suspect
from rulebase.wording.rules import ACTIONS, Words

NOUNS = {"checks": "check", "terms": "term", "calculations": "score", "facts": "fact"}
SAME_CASES = (
    "These counts come from the same cases that suggested the changes, so expect less on new cases."
)
_LOOK_EARLIER = (
    "It comes from earlier turns, so look at how it is remembered, and at what feeds it."
)
_MISREADINGS = {
    Misreading.MISSED: "It seems to be read as no in cases where it is so.",
    Misreading.IMAGINED: "It seems to be read as yes in cases where it is not so.",
    Misreading.INVERTED: "Its yes and no seem to be the wrong way round.",
    Misreading.WRONG: "It seems to be given the wrong value.",
    Misreading.TOO_LOW: "Its values seem to be too low throughout.",
    Misreading.TOO_HIGH: "Its values seem to be too high throughout.",
    Misreading.UNREAD: "It is unknown or faulty in cases where its value matters.",
}


def title(words: Words, suspect: Suspect) -> str:
    """The item in its author's words."""
    if suspect.section == "checks":
        return words.title(words.rulebook.check_by_id[suspect.id])
    return sentence(words.name(suspect.id))


def suggestion(words: Words, suspect: Suspect) -> str:
    """What to change in the item, or how it is misread. It is meant to follow the title."""
    if suspect.misreading is not None:
        says = _MISREADINGS[suspect.misreading]
        if suspect.id in words.rulebook.remembered:
            return f"{says.replace('be read as', 'be remembered as')} {_LOOK_EARLIER}"
        return says
    assert suspect.edit is not None
    if suspect.edit.part is None:
        return sentence(_of_setting(words, suspect.edit))
    return sentence(
        _place(words, suspect.edit) + _of_condition(words, suspect.edit, suspect.edit.part)
    )


def effect_sentence(suspect: Suspect) -> str:
    effect = suspect.effect
    mended = _cases(effect.misses_mended, effect.false_holds_mended)
    if suspect.misreading not in (None, Misreading.INVERTED):
        return f"Another value would mend {mended}."
    if not effect.broken:
        return f"This would mend {mended}, and break none."
    broken = _cases(effect.new_misses, effect.new_false_holds, "new ")
    return f"This would mend {mended}, and cause {broken}."


def limit_sentences(ranking: Ranking) -> list[str]:
    """What the search left out, if anything."""
    sentences = []
    if ranking.cases_searched < ranking.cases:
        sentences.append(
            f"The suspects were chosen on {ranking.cases_searched:,} of the cases, "
            f"and counted on all {ranking.cases:,}."
        )
    if not ranking.is_complete:
        sentences.append(
            "The rulebook is too large to try every change, so a suspect may be missing."
        )
    return sentences


def _cases(misses: int, false_holds: int, adjective: str = "") -> str:
    parts = []
    if misses:
        parts.append(counted(misses, f"{adjective}miss", f"{adjective}misses"))
    if false_holds:
        parts.append(counted(false_holds, f"{adjective}false hold"))
    return listed(parts)


def _place(words: Words, edit: Edit) -> str:
    match edit.path:
        case ("requires",):
            return "in what it requires, "
        case ("items", int(), "bands", int(), "when"):
            return f"in {_band(words, edit)}, "
    return ""


def _band(words: Words, edit: Edit) -> str:
    _, index, _, place, _ = edit.path
    item = words.rulebook.calculations[edit.key].items[int(index)]
    band = f"the band worth {counted(item.bands[int(place)].worth, 'point')}"
    return f"{band} of {quoted(item.text)}" if item.text.strip() else band


def _of_condition(words: Words, edit: Edit, part: Condition) -> str:
    old = quoted(words.condition(part))
    if edit.new_part is None:
        return f"remove {old}"
    new = quoted(words.condition(edit.new_part))
    match edit.kind:
        case EditKind.ADD_CONDITION if _is_whole(words, edit):
            return f"add the condition {new}"
        case EditKind.ADD_CONDITION:
            return f"ask for {new} as well as {old}"
        case EditKind.ADD_ALTERNATIVE if _is_whole(words, edit):
            return f"add the alternative {new}"
        case EditKind.ADD_ALTERNATIVE:
            return f"accept {new} as an alternative to {old}"
        case EditKind.ADD_MEMBER:
            return f"also count {new} in {old}"
        case EditKind.COUNT if isinstance(part, AtLeast) and isinstance(edit.new_part, AtLeast):
            return _of_count(words, part, edit.new_part)
    # These two may differ only at their ends, so they are not clipped.
    return f"change “{words.condition(part)}” to “{words.condition(edit.new_part)}”"


def _is_whole(words: Words, edit: Edit) -> bool:
    rulebook = words.rulebook
    if edit.section == "checks":
        return bool(edit.part == getattr(rulebook.check_by_id[edit.key], str(edit.path[0])))
    return edit.section == "terms" and edit.part == rulebook.terms[edit.key].when


def _of_count(words: Words, old: AtLeast, new: AtLeast) -> str:
    for part, was, now in zip(old.parts, old.weights, new.weights, strict=True):
        if was != now:
            return f"give {counted(now, 'point')} for {quoted(words.condition(part))}, not {was}"
    return f"ask for at least {new.needed}, not {old.needed}, in {quoted(words.condition(old))}"


def _of_setting(words: Words, edit: Edit) -> str:
    match edit.kind:
        case EditKind.DELETE:
            return "delete it"
        case EditKind.OUTCOME:
            was = words.rulebook.check_by_id[edit.key].outcome
            return f"make it {ACTIONS[edit.item['outcome']]}, where it would now {ACTIONS[was]}"
        case EditKind.IF_UNSURE:
            return f"when it cannot tell, make it {ACTIONS[edit.item['if_unsure']]}"
        case EditKind.POINTS:
            _, index, _, place, _ = edit.path
            worth = edit.item["items"][index]["bands"][place]["worth"]
            return f"make {_band(words, edit)} worth {worth}"
        case EditKind.ASSUME if edit.item["assume"] is None:
            return "assume nothing where it is unknown"
        case EditKind.ASSUME:
            return f"where it is unknown, assume that {words.value(edit.key, edit.item['assume'])}"
    (other,) = set(words.rulebook.check_by_id[edit.key].overrides) ^ set(edit.item["overrides"])
    if edit.kind is EditKind.ADD_OVERRIDE:
        return f"let it set aside {words.check_name(other)}"
    return f"stop it from setting aside {words.check_name(other)}"
