"""What the file commands share: opening cases, and reading facts."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from extraction import facts as readers
from extraction.facts.asking import Ask, sittings
from extraction.facts.observing import Exchange, heading_for, with_models_pinned
from guardapp.cli.opening import blaming
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.formats.cases import (
    BadRow,
    CaseFile,
    CaseRow,
    EachTurn,
    Survey,
    choose_mapping,
    supplying_headings,
)
from rulebase.formats.cases.chats import places_of_exchanges
from rulebase.formats.cases.columns import listed
from rulebase.patterns import Texts
from rulebase.rulebook import Rulebook

_BATCH = 4096
_FIELDS = ("id", "message", "reply")
_MOST_BAD_ROWS_SHOWN = 20


def pin_models(rulebook: Rulebook) -> Rulebook:
    return with_models_pinned(rulebook, readers.ReaderSettings.from_environment())


class Models:
    """Reads facts with their models.

    If one is unavailable it says so once, and its facts go unread.
    """

    def __init__(self) -> None:
        self._unavailable: set[Fact] = set()

    def __call__(self, fact: Fact, exchanges: Sequence[Texts]) -> Sequence[readers.Reading | None]:
        return self.together([Ask(fact, texts) for texts in exchanges])

    def together(self, asks: Sequence[Ask]) -> list[readers.Reading | None]:
        answers: dict[int, readers.Reading] = {}
        for places in sittings([ask.fact for ask in asks]):
            read = self._read([asks[place] for place in places])
            answers.update(zip(places, read, strict=False))
        return [answers.get(place) for place in range(len(asks))]

    def _read(self, asks: Sequence[Ask]) -> list[readers.Reading]:
        """No answers at all, if their model is unavailable."""
        facts = dict.fromkeys(ask.fact for ask in asks)
        if self._unavailable.issuperset(facts):
            return []
        try:
            reader = readers.reader_for(asks[0].fact, readers.ReaderSettings.from_environment())
            return reader.read_together(asks)
        except readers.ReaderUnavailable as error:
            self._unavailable.update(facts)
            for fact in facts:
                print(
                    f"“{fact.means}” is unread, so its cases are suspect. {error}", file=sys.stderr
                )
            return []


@contextmanager
def rereadable(path: str) -> Iterator[Path]:
    """Files are read twice, so a pipe is copied first."""
    if path != "-" and (Path(path).is_file() or not Path(path).exists()):
        yield Path(path)
        return
    with TemporaryDirectory() as folder, open(0 if path == "-" else path, "rb") as source:
        copy = Path(folder, "cases")
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


def case_batches(
    path: str, rulebooks: Sequence[Rulebook], flags: Namespace, with_expected: bool = False
) -> Iterator[list[CaseRow]]:
    """Dates play no part in deciding, so they are not interpreted.

    Nor are expected outcomes, unless they are asked for, or conversations, unless they can matter.
    """
    remembers = any(rulebook.remembered for rulebook in rulebooks)
    facts = [(name, fact) for rulebook in rulebooks for name, fact in rulebook.facts.items()]
    names = [fact.column or name for name, fact in facts]

    @cache
    def is_number(heading: str) -> bool:
        return any(
            fact.kind.is_quantity and heading_for(name, fact, [heading]) for name, fact in facts
        )

    with blaming(path), rereadable(path) as source:
        file = CaseFile(source, names)
        survey = file.survey(None, is_number, each_turn=flags.each_turn)
        if not flags.decimal and survey.number_question:
            raise InputError(
                f"{survey.number_question}; say which with --decimal point or --decimal comma"
            )
        # Two rulebooks may each have a fact of one name, and read it differently.
        every_fact = {
            f"{place}": fact.model_copy(update={"column": fact.column or name})
            for place, (name, fact) in enumerate(facts)
        }
        fields = [*_FIELDS, "expected"] if with_expected else [*_FIELDS]
        is_named = any(each.partition("=")[0].strip() == "conversation" for each in flags.map)
        if remembers or flags.each_turn or is_named:
            fields.append("conversation")
        mapping = _mapping(survey, every_fact, flags.map, fields)
        _note_missing_text(path, survey, mapping, every_fact)
        _note_unsupplied(path, facts, survey, mapping)
        each_turn = _each_turn(survey, every_fact, flags)
        rows = file.cases(mapping, survey.conventions(decimal_mark=flags.decimal), each_turn)
        has_advised = not (remembers or each_turn)
        while batch := list(islice(rows, _BATCH)):
            bad = [f"row {row.number}: {row.cause}" for row in batch if isinstance(row, BadRow)]
            if bad:
                raise InputError("\n".join(bad[:_MOST_BAD_ROWS_SHOWN]))
            cases = [row for row in batch if isinstance(row, CaseRow)]
            if not has_advised and (advice := _advice_on_chats(cases, each_turn)):
                print(f"{path}: {advice}", file=sys.stderr)
                has_advised = True
            yield cases


def _each_turn(survey: Survey, facts: Mapping[str, Fact], flags: Namespace) -> EachTurn | None:
    if not flags.each_turn:
        if flags.every_turn:
            raise InputError("--every-turn needs --each-turn")
        return None
    for heading in flags.every_turn:
        if survey.headings and heading not in survey.headings:
            raise InputError(f"--every-turn {heading}: the columns are {listed(survey.headings)}")
    return EachTurn(supplying_headings(survey.headings, facts) - set(flags.every_turn))


def _advice_on_chats(cases: Sequence[CaseRow], each_turn: EachTurn | None) -> str:
    if each_turn is None:
        if any(len(places_of_exchanges(case.turns)) > 1 for case in cases if case.turns):
            return (
                "each chat is taken whole, as one case, so nothing is remembered from one of its "
                "turns to the next. Add --each-turn to take a case for each turn"
            )
        return ""
    turns = [case for case in cases if case.turn]
    lacking = [
        heading
        for heading in sorted(each_turn.last_reply_only)
        if any(heading not in case.columns for case in turns)
    ]
    if not lacking:
        return ""
    return (
        f"{listed(lacking)}: given only to each chat's last reply. "
        "Add --every-turn COLUMN for a column that is true of all its turns"
    )


def _mapping(
    survey: Survey, facts: Mapping[str, Fact], corrections: Sequence[str], fields: Sequence[str]
) -> dict[str, str]:
    chosen = choose_mapping(survey.headings, facts, corrections if survey.headings else ())
    supplying = {fact.column for fact in facts.values()}
    return {
        field: heading
        for field, heading in chosen.items()
        if field in fields and not (field == heading and heading in supplying)
    }


def _note_missing_text(
    path: str, survey: Survey, mapping: Mapping[str, str], facts: Mapping[str, Fact]
) -> None:
    missing = survey.missing_text(mapping, facts)
    if missing is None:
        return
    sentence = missing.sentence
    if missing.fields and survey.headings:
        sentence += " Name a column with " + " ".join(
            f"--map {field}=COLUMN" for field in missing.fields
        )
    # Bare ids are still decided, with every fact unknown, if the rulebook reads no text.
    wants_more = "id" not in mapping or any(fact.reader for fact in facts.values())
    if missing.is_unusable and survey.headings and facts and wants_more:
        raise InputError(sentence)
    print(f"{path}: {sentence}", file=sys.stderr)


def _note_unsupplied(
    path: str, facts: list[tuple[str, Fact]], survey: Survey, mapping: Mapping[str, str]
) -> None:
    unsupplied = {
        name: fact
        for name, fact in facts
        if fact.memory is None and heading_for(name, fact, survey.headings) is None
    }
    has_text = bool(mapping.keys() - {"id", "conversation", "expected"})
    absent = [name for name, fact in unsupplied.items() if fact.read is None or not has_text]
    if absent and survey.headings:
        print(
            f"{path}: no column supplies {', '.join(absent)}; unknown in every case",
            file=sys.stderr,
        )


def exchanges_of(batch: Sequence[CaseRow]) -> list[Exchange]:
    return [
        Exchange({"message": row.message, "reply": row.reply}, row.columns, row.turns)
        for row in batch
    ]
