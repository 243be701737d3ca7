"""Controls that pass every theorem, and yet may hold no reply back."""

from collections.abc import Iterable

from rulebase.decide import Evaluator
from rulebase.findings import Kind, Status
from rulebase.outcomes import Outcome
from rulebase.proof.budget import a_share
from rulebase.proof.formulas import Formula
from rulebase.proof.prover import TIMEOUT_SECONDS, prove
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import Rerun, confirm
from rulebase.proof.search import Search
from rulebase.proof.solver import UndecidedError
from rulebase.rulebook import Guarantee, Rulebook


def never_standing(
    rulebook: Rulebook, check_ids: Iterable[str], *, timeout_seconds: float = TIMEOUT_SECONDS
) -> dict[str, Status]:
    """Those that are overridden and stand in no world, and those for which that is undecided."""
    overridden = [key for key in check_ids if rulebook.overriders[key]]
    if not overridden:
        return {}
    questions = Questions(rulebook)
    evaluator = Evaluator(rulebook)
    search = Search(questions, timeout_seconds)
    try:
        if not search.find_base():
            return dict.fromkeys(overridden, Status.FAILS)
    except UndecidedError:
        return dict.fromkeys(overridden, Status.UNDECIDED)
    found = {}
    for key in overridden:
        try:
            with a_share(len(overridden)):
                changes = search.solve((questions.world.stands(key),))
        except UndecidedError:
            found[key] = Status.UNDECIDED
            continue
        if changes is None:
            found[key] = Status.FAILS
        else:
            confirm(evaluator.stands(key, evaluator.scope(search.world(changes))))
    return found


def never_tightening(
    rulebook: Rulebook, guarantees: Iterable[Guarantee], *, timeout_seconds: float = TIMEOUT_SECONDS
) -> dict[str, Status]:
    """The `never_laxer_with` guarantees whose fact holds no reply back in the cases that they
    cover, the `always` guarantees that hold though every reply is sent, and those for which that is
    undecided. Such a guarantee is true of rules that do nothing.
    """
    guarantees = list(guarantees)
    comparing = [each for each in guarantees if each.never_laxer_with]
    lasting = [each for each in guarantees if each.always is not None]
    return {
        **_never_tightening(rulebook, comparing, timeout_seconds),
        **_kept_with_no_checks(rulebook, lasting, timeout_seconds),
    }


def _kept_with_no_checks(
    rulebook: Rulebook, lasting: list[Guarantee], timeout_seconds: float
) -> dict[str, Status]:
    if not lasting:
        return {}
    bare = rulebook.replace(default=Outcome.ALLOW, checks=[], guarantees=lasting, examples=[])
    proof = prove(bare, [Kind.GUARANTEE], timeout_seconds=timeout_seconds)
    found = {key: Status.FAILS for (key,) in proof.held.get(Kind.GUARANTEE, ())}
    for finding in proof.findings:
        if finding.status is Status.UNDECIDED:
            found |= dict.fromkeys(finding.about, Status.UNDECIDED)
    return found


def _never_tightening(
    rulebook: Rulebook, comparing: list[Guarantee], timeout_seconds: float
) -> dict[str, Status]:
    if not comparing:
        return {}
    questions = Questions(rulebook)
    search = Search(questions, timeout_seconds)
    rerun = Rerun(rulebook)
    try:
        search.find_base()
    except UndecidedError:
        return {each.id: Status.UNDECIDED for each in comparing}
    found = {}
    for guarantee in comparing:
        try:
            with a_share(len(comparing)):
                if not _tightens(guarantee, questions, search, rerun):
                    found[guarantee.id] = Status.FAILS
        except UndecidedError:
            found[guarantee.id] = Status.UNDECIDED
    return found


def _tightens(guarantee: Guarantee, questions: Questions, search: Search, rerun: Rerun) -> bool:
    """Whether some withheld world gets a milder outcome once its fact is better."""
    backwards = "down" if guarantee.direction == "up" else "up"
    reversed_ = guarantee.model_copy(update={"direction": backwards})
    better = questions.worse_value(reversed_)
    question = (*questions.never_laxer(reversed_, better), questions.world.withheld)
    with search.solver.scope():
        if not search.solver.satisfiable(question):
            return False
        world = search.world(search.solution(question))
        code = search.solver.codes([better])[0] if isinstance(better, Formula) else better
    name = str(guarantee.never_laxer_with)
    outcome = rerun.outcome(world)
    confirm(outcome.withholds and rerun.varied_outcome(world, name, code).rank < outcome.rank)
    confirm(rerun.are_within(guarantee, world, world | {name: code}))
    return True
