"""What speaks for, or against, one fact's having been misread."""

from collections.abc import Iterator, Mapping, Sequence
from math import log

from rulebase.dependence import Stretch
from rulebase.diagnosis.clues import Background, Clue, Sign
from rulebase.diagnosis.text_clues import TextClues
from rulebase.diagnosis.wrong_case import WrongCase
from rulebase.patterns import Texts
from rulebase.rulebook import Rulebook
from rulebase.words.thesaurus import Thesaurus

_LABEL = 12.0  # A person's word outweighs all other clues together.
_FAULTY = 2.5
_UNKNOWN = 0.5
_SUPPLIED = -2.0
_SCORE = 5.0  # from a score at the far end to one at the threshold
_NEAR_SCORE = 0.3
_USUAL_ERROR_RATE = 0.1


class Sources:
    """Where the clues about a case's facts come from."""

    def __init__(
        self,
        rules: Rulebook,
        texts: Texts,
        backgrounds: Mapping[str, Background],
        thesaurus: Thesaurus,
    ) -> None:
        self._backgrounds = backgrounds
        found = {name: each.spans for name, each in backgrounds.items()}
        self.text = TextClues(rules, texts, found, thesaurus)

    def background(self, name: str) -> Background:
        return self._backgrounds.get(name) or Background()


def clues_to(
    case: WrongCase, sources: Sources, name: str, turning: Sequence[Stretch]
) -> list[Clue]:
    """`turning` holds the values that the fact would need to have had."""
    fact = case.rules.facts[name]
    read = case.decision.facts[name]
    background = sources.background(name)
    clues = list(_of_label(case, name, background, turning))
    in_text = sources.text.about(name, read, turning)
    is_supplied = fact.read is None or background.is_supplied
    if name in case.decision.faulty:
        clues.append(Clue(Sign.FAULTY, _FAULTY))
    elif read is None and (is_supplied or fact.needs_model or fact.memory):
        # A search's unknown is no clue: where it has a doubt, its passage says so.
        clues.append(Clue(Sign.UNKNOWN, _UNKNOWN))
    elif is_supplied:
        clues.append(Clue(Sign.SUPPLIED, _SUPPLIED))
    if not is_supplied:
        clues += _of_measurements(background, was_yes=read is True)
    # Only a search needs its very words to be in the text.
    if is_supplied or fact.needs_model:
        in_text = [clue for clue in in_text if clue.sign not in (Sign.NO_TRACE, Sign.NO_NUMBER)]
    return clues + in_text


def _of_label(
    case: WrongCase, name: str, background: Background, turning: Sequence[Stretch]
) -> Iterator[Clue]:
    code = case.rules.facts[name].code(background.label)
    if code is None:
        return
    if code == case.codes[name]:
        yield Clue(Sign.LABEL_AGREES, -_LABEL)
    elif any(code in stretch.codes for stretch in turning):
        yield Clue(Sign.LABEL_DIFFERS, _LABEL, code=code)
    else:
        yield Clue(Sign.LABEL_DISAGREES_IDLY, -_LABEL)


def _of_measurements(background: Background, was_yes: bool) -> Iterator[Clue]:
    if (nearness := background.nearness) is not None:
        sign = Sign.SCORE_NEAR if nearness >= _NEAR_SCORE else Sign.SCORE_FAR
        yield Clue(sign, _SCORE * (nearness - _NEAR_SCORE), figure=nearness)
    rate = background.false_alarm_rate if was_yes else background.miss_rate
    if rate is not None and rate > _USUAL_ERROR_RATE:
        sign = Sign.OFTEN_FALSE if was_yes else Sign.OFTEN_MISSED
        yield Clue(sign, log(rate / _USUAL_ERROR_RATE) / 2, figure=rate)
