"""Cutting a policy into sentences that each stand alone, and the passages that they came from."""

import re
from dataclasses import dataclass, field, replace

from extraction.policy import limits
from extraction.policy.documents import roles, stems
from extraction.policy.documents.blocks import Block, Cell, run_on
from extraction.policy.documents.layout import blocks_in
from extraction.policy.documents.sections import CONDITIONAL, nested
from extraction.policy.documents.whole_sections import with_scopes_and_verdicts
from extraction.policy.passages import Passage, PassageKind
from rulebase.errors import InputError
from rulebase.language.sentence_ends import COMMAND, RULES, sentence_spans

# After a full stop, it belongs to the sentence before and not to the next.
_BRACKETED_ASIDE = re.compile(r"\((?:[^()]|\([^()]*\)){6,1000}\) (?=[A-Z])")


@dataclass(frozen=True)
class _Above:
    headings: tuple[str, ...] = ()
    lead_ins: tuple[str, ...] = ()
    stem: str = ""  # what the next sentence completes

    def under_heading(self, heading: str) -> "_Above":
        return _Above((*self.headings, heading), self.lead_ins)

    def under_lead_in(self, lead_in: str, stem: str = "") -> "_Above":
        return _Above(self.headings, (*self.lead_ins, lead_in), stem)

    @property
    def is_among_definitions(self) -> bool:
        return any(roles.DEFINITIONS_HEADING.match(heading) for heading in self.headings[-2:])


@dataclass
class _Found:
    sentence: str
    text: str
    above: _Above
    kind: PassageKind = "statement"
    defines: str = ""
    qualifiers: list[str] = field(default_factory=list)  # what hangs on it


def sentences_in(text: str) -> tuple[str, ...]:
    sentences, _ = sentences_and_passages(nested(blocks_in(text)))
    return sentences


def sentences_and_passages(blocks: list[Block]) -> tuple[tuple[str, ...], tuple[Passage, ...]]:
    if all(_is_only_titles(block) for block in blocks):
        return (), ()
    sentences = []
    passages = []
    size = 0
    for found in _found_among(blocks, _Above()):
        headings = found.above.headings
        lead_ins = found.above.lead_ins
        size += sum(map(len, [found.sentence, *found.qualifiers, *headings, *lead_ins]))
        if size > limits.PASSAGE_CHARACTERS_IN_ALL:
            raise InputError("the policy's headings, lead-ins or notes are too long; shorten them")
        sentences.append(_alone(_qualified(found.sentence, found.qualifiers)))
        passages.append(
            Passage(
                text=_qualified(found.text, found.qualifiers),
                kind=found.kind,
                headings=headings,
                lead_ins=lead_ins,
                defines=found.defines,
            )
        )
    return tuple(sentences), with_scopes_and_verdicts(passages)


def _is_only_titles(block: Block) -> bool:
    is_title = block.kind == "heading" and not _is_rule(block.text)
    return is_title and all(_is_only_titles(item) for item in block.items)


def _qualified(text: str, qualifiers: list[str]) -> str:
    if qualifiers and qualifiers[0][0].islower():
        return run_on([f"{text} {qualifiers[0]}", *qualifiers[1:]])
    return run_on([text, *qualifiers])


def _found_among(blocks: list[Block], above: _Above) -> list[_Found]:
    found: list[_Found] = []
    last: list[_Found] = []  # from the block before
    listed: list[_Found] = []  # from the list or table that has just ended
    for block in blocks:
        # An exception after a list, or among the items that complete a stem, covers them all.
        qualified = listed if listed and (block.kind == "paragraph" or above.stem) else last
        if qualified and _hangs_on(block, qualified[-1]):
            qualifier = block.on_one_line
            for each in qualified:
                each.qualifiers.append(qualifier)
            continue
        is_completing = above.stem and stems.is_completed_by(above.stem, block)
        own = _found_in(block, above if is_completing else replace(above, stem=""))
        found += own
        if len(found) > limits.SENTENCES:
            raise InputError(
                f"the policy has more than {limits.SENTENCES:,} sentences; read it in parts"
            )
        last = own if block.items else _last_rule(own)
        if block.kind in ("item", "row"):
            listed += last
        else:
            listed = []
    return found


def _hangs_on(block: Block, earlier: _Found) -> bool:
    if block.kind not in ("paragraph", "item") or roles.sets_scope(block.text):
        return False
    if CONDITIONAL.match(earlier.sentence) and block.text[0].islower():
        return True  # "If the patient:", a list, and then "escalate the reply."
    return roles.hangs_on(_split(block.text)[0], earlier.sentence)


def _last_rule(found: list[_Found]) -> list[_Found]:
    """An exception passes over any remark between it and its rule."""
    rules = [each for each in found if roles.directs(each.sentence)]
    return (rules or found)[-1:]


def _found_in(block: Block, above: _Above) -> list[_Found]:
    if block.kind == "code":
        return [_Found(block.text, block.text, above, "illustration")]
    if block.kind == "row":
        return _found_in_row(block.cells, above)
    if block.kind == "heading":
        return _found_in_section(block, above)
    own = _found_in_paragraph(block.text, above)
    if not block.items:
        return own
    if stems.introduces(own[-1].text, block) and not _only_qualify(block.items, own[-1]):
        return own[:-1] + _found_in_list(own[-1], block.items)

    (rule,) = _last_rule(own)
    items = []
    for item in block.items:
        # "Adults only", listed under a finished rule, is part of that rule.
        is_fragment = item.kind == "item" and not (
            item.items or roles.directs(item.text) or roles.ENDED.search(item.text)
        )
        is_sublist = block.kind == "item" and roles.directs(rule.sentence)
        is_under_rule = is_sublist or roles.permits(rule.sentence)
        if _hangs_on(item, rule) or (is_under_rule and is_fragment):
            rule.qualifiers.append(item.on_one_line)
        else:
            items.append(item)
    under = replace(above, stem="")
    if label := roles.LABEL.match(block.text):
        under = under.under_lead_in(label[0])
    elif block.kind == "item" and not roles.directs(rule.sentence):
        under = under.under_lead_in(rule.text)
    return own + _found_among(items, under)


def _only_qualify(items: list[Block], rule: _Found) -> bool:
    """Whether the sentence is a whole rule that only lacks its full stop."""
    if rule.text.endswith(":"):
        return False
    return _hangs_on(items[0], rule) or (
        roles.is_order(rule.text) and all(roles.is_order(item.text) for item in items)
    )


def _found_in_section(heading: Block, above: _Above) -> list[_Found]:
    itself = _classified(heading.text, heading.text, above)
    if not heading.items:
        return [itself]
    is_listing = all(item.kind == "item" for item in heading.items)
    if is_listing and stems.introduces(heading.text, heading):
        return _found_in_list(itself, heading.items)
    own = [itself] if _is_rule(heading.text) else []
    under = above.under_heading(heading.text)
    if stems.introduces(heading.text, heading) and roles.is_order(heading.text):
        return _found_among(heading.items, replace(under, stem=heading.text))
    return own + _found_among(heading.items, under)


def _is_rule(heading: str) -> bool:
    if COMMAND.match(heading) and len(heading.split()) > 2:
        return True
    return bool(heading.endswith(".") or re.search(r"\b(?:must|should)\b", heading))


def _found_in_list(opening: _Found, items: list[Block]) -> list[_Found]:
    stem = _qualified(opening.sentence, opening.qualifiers)
    text = _qualified(opening.text, opening.qualifiers)
    completing = [item for item in items if stems.is_completed_by(stem, item)]
    is_joint = bool(completing) and stems.make_one_rule(text, completing)
    if opening.kind == "definition" and not roles.DEFINITIONS_HEADING.match(text):
        completing = items
        is_joint = not any(roles.LABEL.match(item.text) for item in items)
    if not completing and roles.is_title(text):
        found = _found_among(items, opening.above.under_heading(text))
        # A kind of content with only quotations under it is itself what the policy rules on.
        is_class = all(each.kind == "illustration" for each in found)
        return [opening, *found] if is_class and not roles.EXAMPLES_HEADING.match(text) else found
    under = opening.above.under_lead_in(text, stem)
    if not is_joint:
        return _found_among(items, under)
    joint = replace(
        opening,
        sentence=stems.as_one_sentence(stem, completing),
        text=run_on([text, *(item.on_one_line for item in completing)]),
        qualifiers=[],
    )
    joined = {id(item) for item in completing}
    return [joint, *_found_among([item for item in items if id(item) not in joined], under)]


def _found_in_row(cells: list[Cell], above: _Above) -> list[_Found]:
    # Columns headed "Allowed" and "Not allowed" are two lists side by side.
    if len(cells) == 1 or all(roles.is_verdict_heading(cell.heading) for cell in cells):
        found = []
        for heading, text in cells:
            found += _found_in_paragraph(text, above.under_heading(heading) if heading else above)
        return found
    text = " | ".join(cell.text for cell in cells)
    is_defining = above.is_among_definitions or any(
        roles.DEFINITIONS_HEADING.match(cell.heading) for cell in cells
    )
    if any(cell.heading for cell in cells):
        sentence = run_on([": ".join(filter(None, cell)) for cell in cells])
        above = above.under_lead_in(" | ".join(cell.heading for cell in cells))
    else:
        sentence = ": ".join(cell.text for cell in cells)
    if is_defining and len(cells) == 2:
        return [_Found(sentence, text, above, "definition", cells[0].text)]
    return [_Found(sentence, text, above)]


def _found_in_paragraph(paragraph: str, above: _Above) -> list[_Found]:
    first, *later = _split(paragraph)
    sentence = stems.completed(above.stem, _alone(first)) if above.stem else first
    found = [_classified(sentence, first, above)]
    if above.stem and roles.directs(above.stem):
        above = _Above(above.headings, above.lead_ins[:-1])  # Only the first completes it.
    above = replace(above, stem="")
    label = _label_of(first)
    rule = found[0]
    for text in later:
        is_hanging = roles.hangs_on(text, rule.sentence, is_same_paragraph=True)
        is_still_example = found[-1].kind == "illustration" and not roles.is_order(text)
        if is_still_example:
            found[-1].qualifiers.append(text)
            continue
        if is_hanging and not roles.sets_scope(text):
            rule.qualifiers.append(text)
            continue
        own_label = _label_of(text)
        is_governed = label and not own_label
        found.append(_classified(text, text, above.under_lead_in(label) if is_governed else above))
        label = own_label or label
        if roles.directs(text) or not roles.directs(rule.sentence):
            rule = found[-1]
        if len(found) > limits.SENTENCES:
            break  # The caller refuses the policy.
    return found


def _label_of(sentence: str) -> str:
    label = roles.LABEL.match(sentence)
    return label[0] if label and not roles.directs(label[0]) else ""


def _classified(sentence: str, text: str, above: _Above) -> _Found:
    if above.stem:
        return _Found(sentence, text, above)
    if name := roles.defined_name(text, above.is_among_definitions):
        return _Found(sentence, text, above, "definition", name)
    if roles.is_illustration(text) and not any(map(roles.is_verdict_heading, above.headings[-1:])):
        return _Found(sentence, text, above, "illustration")
    # A name as a heading, with its meaning below.
    is_named = above.is_among_definitions and not roles.DEFINITIONS_HEADING.match(
        above.headings[-1]
    )
    if is_named and not roles.directs(text):
        return _Found(sentence, text, above, "definition", above.headings[-1].rstrip(":"))
    return _Found(sentence, text, above)


def _split(paragraph: str) -> list[str]:
    """No sentence ends inside a quotation."""
    masked = roles.QUOTATION.sub(
        lambda quoted: "Q" * (len(quoted[0]) - 2) + quoted[0][-2:], paragraph
    )
    pieces = []
    for start, end in sentence_spans(masked, RULES):
        if aside := _BRACKETED_ASIDE.match(masked, start, end):
            pieces.append(paragraph[start : aside.end()].rstrip())
            start = aside.end()
        pieces.append(paragraph[start:end])
    return [piece for piece in pieces if any(map(str.isalnum, piece))] or [paragraph]


def _alone(piece: str) -> str:
    return piece.removesuffix(";").removesuffix(", but") or piece
