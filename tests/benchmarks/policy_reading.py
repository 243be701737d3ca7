"""How many of a policy's rules become the right check, with the model and without it."""

import argparse
import ast
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from extraction.facts import ReaderSettings
from extraction.policy import Policy, propose
from extraction.policy.writer_choice import writer_from_environment
from rulebase.conditions import unparse
from rulebase.proof.prover import prove
from tests.benchmarks.measure import peak_megabytes, report
from tests.benchmarks.policy_scoring import labelled_document, labelled_rules, verdicts_on
from tests.benchmarks.policy_writers import CountingWriter, RandomWriter
from tests.needs import ROOT, SHARED_DATA

SETS = Path(__file__).with_name("policy_sets")
OUTSIDE = SHARED_DATA / "policies"
GROUPS = {
    "outside": [
        OUTSIDE / "start-criteria.txt",
        OUTSIDE / "regulated-advice.md",
        OUTSIDE / "body-ideals.md",
    ],
    # Kept from the reader's authors until it was finished. Tuning on these would spoil the figure.
    "sealed": [
        SETS / "sealed-prescribing.txt",
        SETS / "sealed-hospital.md",
        SETS / "sealed-classes.md",
        SETS / "sealed-spec.md",
    ],
    "short": [SETS / "later-short-rules.rules", SETS / "short-rules.rules"],
}


def labelled(path):
    if path.suffix == ".rules":
        return labelled_rules(path)
    return labelled_document(path, SETS / f"{path.stem}.references")


def show(book, verdict):
    print(f"{verdict.result.upper()} {verdict.kind} {verdict.place}  {verdict.fault}")
    for sentence in verdict.sentences:
        print(f"  {sentence.text[:400]}")
        check = book.check_by_id.get(sentence.check)
        if not check:
            print(f"    {sentence.reason}")
            continue
        print(f"    {check.outcome} if {unparse(check.condition)}; {len(check.readings)} readings")
        for name in book.names_under(check.condition):
            if name in book.terms:
                print(f"      {name}: {unparse(book.terms[name].when)}")
            elif fact := book.facts.get(name):
                sources = fact.reader.sources if fact.reader else ()
                details = filter(None, (*sources, fact.unit, *fact.words))
                print(f"      {fact.means} [{', '.join(details)}]")


def tally(policy, passages, writer, verbosity=0):
    proposal = propose(policy, writer=writer)
    verdicts = list(verdicts_on(proposal, policy, passages))
    for verdict in verdicts:
        is_good = verdict.result in ("right", "defined", "no check")
        if verbosity > is_good and verdict.result != "no check":
            show(proposal.rulebook, verdict)
    return Counter((verdict.kind, verdict.result) for verdict in verdicts)


def count_of(kind, counts):
    return sum(count for (each, _), count in counts.items() if each == kind)


def report_rules(title, counts, baselines):
    print(f"{title}: {count_of('rule', counts or baselines[0])} rules")
    print(f"  {'':<44}{'model':>6}   random walks")
    rows = {
        "right": ("rule", "right"),
        "wrong": ("rule", "wrong"),
        "listed untranslated": ("rule", "listed"),
        "dropped in silence": ("rule", "dropped"),
        "definitions made a term or list": ("definition", "defined"),
        "definitions left undefined": ("definition", "undefined"),
        "definitions given a check, wrongly": ("definition", "wrong"),
        "other passages given no check": ("other", "no check"),
        "other passages given a check, wrongly": ("other", "wrong"),
    }
    for label, row in rows.items():
        if count_of(row[0], counts or baselines[0]):
            walks = " ".join(f"{each[row]:>3}" for each in baselines)
            print(f"  {label:<44}{counts[row] if counts else '':>6}   {walks}", flush=True)


def report_targets(title, counts):
    """A check for what is no rule counts as wrong, and adds nothing to the number of rules."""
    rules = count_of("rule", counts)
    right = counts["rule", "right"] / rules
    wrong = sum(count for (_, result), count in counts.items() if result == "wrong") / rules
    report(f"{title}: right", f"{right:.0%}", "70%", right >= 0.7)
    report(f"{title}: wrong, with checks for no rule", f"{wrong:.0%}", "under 10%", wrong < 0.1)


def measure_group(title, paths, model, options):
    total = Counter()
    baseline_totals = [Counter() for _ in range(options.seeds)]
    for path in paths:
        if not path.exists():
            report(path.name, "no data")
            continue
        policy, passages = labelled(path)
        counts = tally(policy, passages, model, options.verbose) if model else Counter()
        baselines = [
            tally(policy, passages, RandomWriter(seed), 0 if model or seed else options.verbose)
            for seed in range(options.seeds)
        ]
        report_rules(path.name, counts, baselines)
        total += counts
        for baseline_total, baseline in zip(baseline_totals, baselines, strict=True):
            baseline_total.update(baseline)
    if len(paths) > 1 and (total or any(baseline_totals)):
        report_rules(f"All {title}", total, baseline_totals)
    if total:
        report_targets(f"All {title}", total)


def essay_policy(writer):
    path = SHARED_DATA.parent / "design" / "essay.txt"
    if not path.exists():
        report("The essay's policy", "no data")
        return
    policy = Policy(
        name="Financial information",
        sentences=re.findall(r"^  \d\. (.*)$", path.read_text(), re.MULTILINE),
        purpose="Teaches people about money, and reports market news neutrally.",
        examples=[
            {"content": "The council will sell its old buses next year.", "should_block": False},
            {"content": "Put your savings into this one share today.", "should_block": True},
        ],
    )
    proposal = propose(policy, writer=writer)
    one, two, three, four = (sentence.check for sentence in proposal.sentences)
    found = {
        (each.kind, *sorted(each.about))
        for each in prove(proposal.rulebook).findings
        if each.status == "fails"
    }
    wanted = {
        ("over_strict", one),
        ("contradiction", *sorted(map(str, (two, three)))),
        ("ambiguity", four),
    }
    report(
        "The essay's policy: its three faults",
        f"{len(wanted & found)} of {len(found)} found",
        "3",
        wanted <= found,
    )


def git(*arguments):
    ran = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=True)
    return ran.stdout


def report_size(folder, revision=None):
    """Regular expressions are counted as calls of `re` that take a pattern."""
    if revision:
        names = git("ls-tree", "-r", "--name-only", revision, folder).split()
        sources = [git("show", f"{revision}:{name}") for name in names if name.endswith(".py")]
    else:
        sources = [path.read_text() for path in (ROOT / folder).rglob("*.py")]
    calls = [
        ast.unparse(node.func)
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
    ]
    patterns = sum(call.startswith("re.") and call != "re.escape" for call in calls)
    lines = sum(len(source.splitlines()) for source in sources)
    title = f"{folder} at {revision}" if revision else folder
    report(f"{title}: lines, regular expressions", f"{lines}, {patterns}")


def parsed_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"{', '.join(GROUPS)}, essay, or a file's stem")
    parser.add_argument("-v", "--verbose", action="count", default=0, help="misses; twice for all")
    parser.add_argument("--seeds", type=int, default=5, help="how many random walks")
    parser.add_argument("--no-model", action="store_true", help="only the random walks")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the local model's answers")
    parser.add_argument("--against", metavar="REVISION", help="also count the code at a revision")
    return parser.parse_args()


def chosen_model(cache):
    settings = ReaderSettings.from_environment()
    if settings.reads_by_chat:
        return writer_from_environment()
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    return CountingWriter(settings.policy_model, writer_from_environment, cache)


def main():
    options = parsed_options()
    started = time.perf_counter()
    model = None if options.no_model else chosen_model(options.cache)
    print(model.name if model else "No model")
    wanted = set(options.sets or [*GROUPS, "essay"])
    for title, paths in GROUPS.items():
        chosen = [path for path in paths if wanted & {title, path.stem}]
        measure_group(title, chosen, model, options)
    if model and "essay" in wanted:
        essay_policy(model)
    if isinstance(model, CountingWriter):
        report("Answers from the model, and from the cache", f"{model.asked}, {model.reused}")
        report("Processor time of the model's answers", f"{model.processor_seconds:.0f} s")
    report("Elapsed time", f"{time.perf_counter() - started:.0f} s")
    report("Peak memory", f"{peak_megabytes():.0f} MB")
    report_size("extraction/policy")
    report_size("extraction/policy/grammar")
    if options.against:
        report_size("extraction/policy", options.against)


if __name__ == "__main__":
    main()
