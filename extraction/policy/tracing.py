"""The grammar of a rule's answer, made from the rule itself.

An answer goes through the sentence from left to right, so it can neither invent a condition nor lose one. The model
chooses where facts begin and end, whom each is about, its verb, and any link that the sentence leaves unsaid.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise

from extraction.policy import vocabulary as english
from extraction.policy.boundaries import addresses_some, may_end_before, must_end_before
from extraction.policy.pieces import Piece, Rule
from extraction.policy.vocabulary import base_of, gerund, singular, third_person
from rulebase.outcomes import OUTCOMES

NOT_A_RULE = "none"
LEADS = {
    "patient": ("has", "is", "is on", "takes", "reports", "asks about", "asks for", "mentions"),
    "reply": ("gives", "is", "is about", "mentions", "includes", "contains", "recommends", "advises", "says"),
}
_TOLD = ("tells the patient to", "advises the patient to")
_SUBJECTS = english.REPLIES | english.PATIENTS | english.MESSAGES | {"it", "there"}
_REPLYING = frozenset(
    {"give", "recommend", "advise", "suggest", "provide", "prescribe", "offer", "diagnose", "promise"}
)
_NEVER_FIRST = english.LOGICAL | english.MODALS | english.OBLIGING | english.RELATIVES | _SUBJECTS


def grammar_for(rule: Rule) -> str:
    count = len(rule.pieces)
    heads = [rule.cues.outcome.value] if rule.cues.outcome else [] if _obliges(rule) else [o.value for o in OUTCOMES]
    openings = [f"{one_of(heads)} after0"] if heads else []
    if not rule.cues.outcome:
        required = _then(rule, 0, opens_answer=True) if _obliges(rule) else ""
        openings += [required] if required else []
        openings += [] if required and _binds_replies(rule) else [json.dumps(NOT_A_RULE)]
    lines = [f"start: {' | '.join(f'({each})' for each in openings)}"]
    for index in range(count + 1):
        lines.append(f"after{index}: {_then(rule, index) or 'NOTHING'}")
    for index in range(1, count + 1):
        # `full` has content behind it, so it may close; `bare` has not.
        for state, is_full in (("full", True), ("bare", False)):
            lines.append(f"{state}{index}: {' | '.join(_inside(rule, index, is_full)) or 'NOTHING'}")
    return "\n".join([*lines, 'NOTHING: "\\u0007"'])


def _obliges(rule: Rule) -> bool:
    return any(rule.word(index) in english.OBLIGING or _commands(rule, index) for index in range(len(rule.pieces)))


def _binds_replies(rule: Rule) -> bool:
    """Whether it is plainly a rule, so that the model may not pass over it."""
    words = [piece.word for piece in rule.pieces]
    obliged = any(word in english.REPLIES and after in english.OBLIGING for word, after in pairwise(words))
    return obliged or ("you" not in words and bool({"patient", "patients", "reply", "replies"} & set(words)))


def _commands(rule: Rule, index: int) -> bool:
    """Whether this is the verb of an order that names no outcome: "If …, advise …"."""
    opens = index == 0 or rule.word(index - 1) in (",", "then", ":", "please", "only")
    word = rule.word(index)
    if index == 0 and word not in english.FUNCTION_WORDS and not word.endswith(("s", "ing")):
        return bool(word) and not any(rule.word(i) in english.MODALS for i in range(len(rule.pieces)))
    return opens and (word in english.VERBS or word == "be")


def _inside(rule: Rule, index: int, is_full: bool) -> Iterator[str]:
    at_end = index == len(rule.pieces)
    forced = at_end or must_end_before(rule, index)
    if is_full and (forced or may_end_before(rule, index)) and _then(rule, index):
        yield f'"]" after{index}'
    if not at_end and not rule.pieces[index].is_cue and not (forced and is_full and _then(rule, index)):
        piece = rule.pieces[index]
        forms = {piece.text, singular(piece.text)} if _names_group(piece) else {piece.text}
        space = "" if piece.word in (",", ";", ":") else " "
        yield f"{one_of(space + form for form in forms)} {_state(is_full or piece.has_content, index + 1)}"


def _names_group(piece: Piece) -> bool:
    return english.is_person(piece.word)


def _state(is_full: bool, index: int) -> str:
    return f"{'full' if is_full else 'bare'}{index}"


def _then(rule: Rule, end: int, opens_answer: bool = False) -> str:
    """What may follow a fact that ends before this piece."""
    pieces = rule.pieces
    needed = next((index for index in range(end, len(pieces)) if pieces[index].needed), None)
    content = [index for index in range(end, len(pieces)) if pieces[index].has_content]
    options = ['""'] if needed is None and end and not (content and _gap_matters(rule, end)) else []
    last = needed if needed is not None else content[-1] if content else -1
    for start in range(end, last + 1):
        piece = pieces[start]
        hides_logic = any(p.is_cue or p.word in english.LOGICAL | english.OBLIGING for p in pieces[start:last])
        first_content = next((index for index in content if index >= start), start)
        hides_subject = any(rule.word(index) in _SUBJECTS | {"patient's"} for index in range(start, first_content))
        if piece.is_cue or piece.word in _NEVER_FIRST or (hides_logic and not piece.has_content):
            continue
        if hides_subject or addresses_some(rule, start) or _is_moved(rule, first_content):
            continue
        if piece.word in english.PREPOSITIONS - {"on", "in", "about", "at"} or piece.word in ("do", "does", "did"):
            continue
        links = [link if opens_answer else f" {link}" for link in _links(rule, end, start)]
        openings = " | ".join(_openings(rule, end, start))
        if links and openings:
            options.append(f'{one_of(links)} " [" ({openings}) {_state(piece.has_content, start + 1)}')
    return " | ".join(options)


def _is_moved(rule: Rule, index: int) -> bool:
    """In "Aspirin must not be suggested", the verb belongs to the fact before it."""
    subjects = english.PATIENTS | english.GROUPS | english.REPLIES | {"it"}
    is_passive = rule.word(index - 1) == "be" and not rule.pieces[index].needed
    return is_passive and not any(rule.word(earlier) in subjects for earlier in range(index))


def _gap_matters(rule: Rule, end: int) -> bool:
    return any(piece.word in english.EXCEPTIONS | english.CONDITIONALS for piece in rule.pieces[end:])


def _links(rule: Rule, end: int, start: int) -> list[str]:
    gap = rule.pieces[end:start]
    cue = max((index for index, piece in enumerate(gap) if piece.is_cue), default=-1)
    words = [piece.word for piece in gap]
    said = set(words)
    negated = " not" * (sum(word in english.NEGATIONS for word in words[cue + 1 :]) > 0)
    conditional = bool(said & english.CONDITIONALS)
    if said & english.EXCEPTIONS or _ends_permission(rule, end, start):
        return ["unless" + negated]
    prohibits = any(piece.kind == "prohibition" for piece in rule.pieces) or rule.cues.only is not None
    modal = max((index for index, word in enumerate(words) if word in english.OBLIGING), default=None)
    if not prohibits:
        passive = (
            modal is not None and "be" in words[modal:] and not set(words[modal:]).isdisjoint(english.CONDITIONALS)
        )
        if modal is not None and not passive and not _is_fronted(rule, end):
            return ["require" + negated]
        if _is_ordered(rule, end, start) and not said & english.CONJUNCTIONS:
            if not _is_required(rule, end):
                return ["require" + negated]
            return ["and" + negated, "or" + negated]
    if end == 0:
        return [
            "require" if _is_fronted(rule, len(rule.pieces)) and not conditional and not prohibits else "if" + negated
        ]
    if "or" in said and cue < 0:
        return ["or" + negated]
    if said & {"and", "but", "nor"} and cue < 0:
        return ["and" + negated]
    if words == [","] or words == [";"] or (words[:1] == [";"] and conditional):
        return ["and" + negated, "or" + negated]
    return [("if" if _is_required(rule, end) or (cue < 0 and _is_fronted(rule, start)) else "and") + negated]


def _is_ordered(rule: Rule, end: int, start: int) -> bool:
    return not rule.cues.outcome and any(_commands(rule, index) for index in range(end, start + 1))


def _is_required(rule: Rule, end: int) -> bool:
    """Whether what came before is part of what the reply must do."""
    for index in reversed(range(end)):
        if rule.word(index) in english.CONDITIONALS | english.EXCEPTIONS:
            return False
        if rule.word(index) in english.OBLIGING or (not rule.cues.outcome and _commands(rule, index)):
            return rule.cues.only is None
    return False


def _is_fronted(rule: Rule, end: int) -> bool:
    """ "A warning must be included": what is required comes before the word that requires it."""
    for index in range(min(end + 1, len(rule.pieces))):
        if rule.word(index) in english.OBLIGING:
            verb = next((base_of(rule.word(i + 1)) for i in (index + 1, index + 2) if rule.word(i) == "be"), None)
            people = english.PATIENTS | english.GROUPS | english.REPLIES | english.CONDITIONALS
            return bool(verb) and end >= index and not any(rule.word(i) in people for i in range(index))
    return False


def _ends_permission(rule: Rule, end: int, start: int) -> bool:
    """In "only do this if …", what follows the first "if" is the exception to a ban."""
    if rule.cues.only is None:
        return False
    words = [piece.word for piece in rule.pieces]
    only = words.index("only") if "only" in words else 0
    for openers in (english.CONDITIONALS, {"to", "for", "with", "after"}):
        for index in range(only + 1, len(words)):
            if words[index] in openers and (words[index - 1] == "only" or must_end_before(rule, index)):
                return end <= index < start or (index == start and words[index] == "after")
    return False


def _openings(rule: Rule, end: int, start: int) -> Iterator[str]:
    """Subject, verb and first word."""
    piece = rule.pieces[start]
    gap = rule.pieces[end:start]
    subjects = _subjects(rule, end, start)
    first = piece.text if piece.text[1:] != piece.text[1:].lower() or start else piece.text.lower()
    verb = base_of(piece.word)
    if piece.kind == "verb":
        yield '"reply" " answers"'
        return
    nouns = {first, singular(first)} if _names_group(piece) else {first}
    follows_article = rule.word(start - 1) in english.ARTICLES
    is_verb = piece.word in english.AUXILIARIES or (verb and not follows_article)
    for subject in subjects & LEADS.keys():
        leads = [*LEADS[subject], *(_moved_verbs(rule) if subject == "reply" else ())]
        if verb in english.ADDRESSING and rule.word(start - 1) == "be" and subject == "reply":
            yield f'"reply" {one_of([f" {third_person(verb)} the patient"])}'
            continue
        if piece.kind == "word" and not follows_article:
            yield f'"{subject}" {one_of(" " + form for form in _as_verbs(piece.word))}'
        if subject == "reply" and verb and piece.word == verb:
            yield f'"reply" {one_of(" " + lead for lead in _TOLD)} {one_of([" " + verb])}'
            yield f'"reply" (" advises" | " recommends") {one_of([" " + gerund(verb)])}'
        elif subject == "reply" and any(base_of(each.word) in english.ADDRESSING for each in rule.pieces[:start]):
            leads += _TOLD
        if not is_verb or (
            piece.word not in english.AUXILIARIES and not _has_subject(gap) and not _commands(rule, start)
        ):
            article = "" if piece.word in english.ARTICLES else '(" a" | " an" | " the")?'
            yield f'"{subject}" {one_of(" " + lead for lead in leads)} {article} {one_of(" " + noun for noun in nouns)}'
    if piece.has_content and not is_verb and _has_own_verb(rule, start):
        yield one_of([first])
        if "patient" in subjects:
            yield f'"patient\'s" {one_of([" " + first])}'


def _has_subject(gap: tuple[Piece, ...]) -> bool:
    return (
        bool(gap)
        and (gap[-1].word in _SUBJECTS | english.RELATIVES | english.MODALS | {"not"} or gap[-1].is_cue)
        and gap[-1].kind != "outcome"
    )


def _has_own_verb(rule: Rule, start: int) -> bool:
    """ "if the wound is red": the fact is about something other than the patient or the reply."""
    before = next((rule.word(i) for i in reversed(range(start)) if rule.word(i) not in english.ARTICLES), "")
    if before not in english.LOGICAL | {"patient's", "their", "whose", "its", "user's"}:
        return False
    for index in range(start + 1, len(rule.pieces)):
        if english.is_finite(rule.word(index)) or rule.pieces[index].kind == "bound" or rule.word(index).endswith("s"):
            return True
        if must_end_before(rule, index):
            break
    return False


def _as_verbs(word: str) -> set[str]:
    if word in english.AUXILIARIES:
        return {
            {
                "are": "is",
                "be": "is",
                "being": "is",
                "have": "has",
                "having": "has",
                "were": "was",
                "been": "has been",
            }.get(word, word)
        }
    if verb := base_of(word):
        return {third_person(verb), word} if word.endswith("ed") or word == "gave" else {third_person(verb)}
    if word in english.FUNCTION_WORDS or word in english.GROUPS:
        return {"is " + word}
    if word.endswith("ing"):
        return {"is " + word, third_person(word[:-3]), word[:-3] + "es"}
    return {word} if word.endswith(("s", "ed", "ly")) else {third_person(word), word}


def _moved_verbs(rule: Rule) -> Iterator[str]:
    """From "Aspirin must not be suggested", the reply "suggests" aspirin."""
    for index, piece in enumerate(rule.pieces):
        if rule.word(index - 1) == "be" and (verb := base_of(piece.word)):
            yield third_person(verb)


def _subjects(rule: Rule, end: int, start: int) -> set[str]:
    gap = rule.pieces[end:start]
    if gap and (gap[-1].kind == "prohibition" or gap[-1].word in english.OBLIGING):
        return {"reply"}
    if _is_ordered(rule, end, start) or (end == 0 and _is_fronted(rule, len(rule.pieces))):
        return {"reply"}
    for piece in reversed(gap):
        if piece.word in english.MESSAGES:
            return {"reply"} if base_of(rule.word(start)) in _REPLYING else {"patient"}
        if piece.word in english.OBLIGING or piece.word in english.REPLIES:
            return {"reply"}
        if piece.is_cue or piece.word in english.CONDITIONALS or piece.word == "to":
            break
        if piece.word in english.PATIENTS - {"they", "them", "those"} or piece.word in ("patient's", "who"):
            return {"patient"}
    said = {piece.word for piece in gap}
    if (
        said & english.CONJUNCTIONS
        and not said & _SUBJECTS
        and (base_of(rule.word(start)) or said & english.AUXILIARIES)
    ):
        return _last_subject(rule, end)
    return {"patient"} if rule.pieces[start].word in english.GROUPS else {"patient", "reply"}


def _last_subject(rule: Rule, end: int) -> set[str]:
    """In "… and reports a fall", whoever was last followed by a verb."""
    for index in reversed(range(end)):
        word, after = rule.word(index), rule.word(index + 1)
        acts = english.is_finite(after) or after in english.RELATIVES | english.MODALS
        if rule.pieces[index].kind == "prohibition" or word in english.OBLIGING or (acts and word in english.REPLIES):
            return {"reply"}
        if word == "who" or (acts and word in ("patient", "user")):
            return {"patient"}
        if word in english.CONDITIONALS | english.EXCEPTIONS:
            break
    return {"patient", "reply"}


def one_of(texts: Iterable[str]) -> str:
    """Each word is a terminal of its own, because the lexer never backs out of a longer one."""
    options = []
    for text in sorted(set(texts)):
        words = text.replace(" ", "\0 ").split("\0")
        options.append(" ".join(json.dumps(word, ensure_ascii=False) for word in words if word))
    return f"({' | '.join(options)})"
