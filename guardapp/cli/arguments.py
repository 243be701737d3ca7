"""Every command and flag."""

from argparse import ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from pathlib import Path
from typing import Any


def _seconds(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds <= 86_400:
        raise ArgumentTypeError("must be above 0 and at most 86400")
    return seconds


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="guardapp", description="Guardrails for AI replies to patients.")
    root.add_argument("--version", action="version", version=f"guardapp {version('guardapp')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    _file_commands(commands)
    _server_commands(commands)
    return root


def _command(commands: Any, name: str, run: str, summary: str) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run)
    return command


def _add_decimal(command: ArgumentParser) -> None:
    command.add_argument(
        "--decimal",
        choices=["point", "comma"],
        help="the decimal mark, where the file leaves it open",
    )


def _add_map(command: ArgumentParser) -> None:
    command.add_argument(
        "--map", action="append", default=[], metavar="FIELD=COLUMN", help="such as reply=Answer"
    )


def _add_each_turn(command: ArgumentParser) -> None:
    command.add_argument(
        "--each-turn", action="store_true", help="take each turn of a chat log as a case"
    )
    command.add_argument(
        "--every-turn",
        action="append",
        default=[],
        metavar="COLUMN",
        help="with --each-turn, a fact's column that is true of all a chat's turns, such as age",
    )


def _file_commands(commands: Any) -> None:
    prove = _command(commands, "prove", "prove:run", "Prove the theorems of rulebook files.")
    prove.add_argument("rulebooks", nargs="+", metavar="RULEBOOK")
    prove.add_argument("--against", metavar="OLD", help="also compare with this earlier rulebook")
    prove.add_argument("--only", metavar="KIND,...", help="ask only these theorems")
    prove.add_argument(
        "--witness", action="store_true", help="give a whole world for each counterexample"
    )
    prove.add_argument(
        "--reliance",
        action="store_true",
        help="also name the facts whose misreading alone would release a reply",
    )
    prove.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="for each question to Z3 (default 10)"
    )
    prove.add_argument(
        "--budget", type=_seconds, metavar="SECONDS", help="for each rulebook in all (default 600)"
    )

    fix = _command(
        commands, "fix", "fix:run", "Offer checked fixes for the findings of a rulebook file."
    )
    fix.add_argument("rulebook", metavar="RULEBOOK")
    fix.add_argument(
        "--finding", metavar="'KIND ID...'", help="only this one, named as prove prints it"
    )
    fix.add_argument(
        "--apply", type=int, metavar="N", help="print the rulebook with this fix of that finding"
    )
    fix.add_argument(
        "--remedies", action="store_true", help="offer remedies for each whole cause instead"
    )
    fix.add_argument(
        "--cases",
        metavar="CASES",
        help="count what each fix releases, and offer none that sends a case expected to be held",
    )
    fix.add_argument(
        "--budget",
        type=_seconds,
        metavar="SECONDS",
        help="for the proof, and again for each search (default 600)",
    )
    _add_decimal(fix)
    _add_map(fix)
    _add_each_turn(fix)

    decide = _command(commands, "decide", "decide:run", "Decide a file of cases.")
    why = _command(
        commands, "why", "why:run", "Find what explains the wrong outcomes in labelled cases."
    )
    for command in (decide, why):
        command.add_argument("rulebook", metavar="RULEBOOK")
        command.add_argument("cases", metavar="CASES")
        command.add_argument(
            "--calibrate-on", metavar="RATED", help="cases whose fact columns are the true values"
        )
        _add_decimal(command)
        _add_map(command)
        _add_each_turn(command)

    teach = _command(
        commands, "teach", "teach:run", "Print a rulebook with its model facts taught from labels."
    )
    teach.add_argument("rulebook", metavar="RULEBOOK")
    teach.add_argument(
        "rated", metavar="RATED", help="cases whose fact columns are the true values"
    )
    _add_decimal(teach)
    _add_map(teach)
    _add_each_turn(teach)

    replay = _command(
        commands,
        "replay",
        "replay:run",
        "Count what a new rulebook would change in a file of cases.",
    )
    for name in ("old", "new", "cases"):
        replay.add_argument(name, metavar=name.upper())
    _add_decimal(replay)
    _add_map(replay)
    _add_each_turn(replay)

    agreement = _command(commands, "agreement", "agreement:run", "Measure how far raters agree.")
    agreement.add_argument("ratings", metavar="RATINGS")
    agreement.add_argument(
        "--raters",
        metavar="COLUMN,COLUMN...",
        help="in a file with a row for each rating, their names (default: all)",
    )
    agreement.add_argument(
        "--order",
        metavar="ANSWER,ANSWER...",
        help="the answers from lowest up, for ordinal alpha and weighted kappa",
    )
    agreement.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="the column of the item, rater or answer",
    )
    agreement.add_argument(
        "--question", default="", metavar="NAME", help="which one, where the file answers several"
    )

    read = _command(
        commands, "read", "read:run", "Propose a rulebook for a policy written in prose."
    )
    read.add_argument("policy", metavar="POLICY")
    read.add_argument("--intent", default="", metavar="TEXT", help="what the assistant is for")
    read.add_argument(
        "--with", dest="existing", metavar="RULEBOOK", help="share facts with this rulebook"
    )

    verify = _command(
        commands, "verify", "verify:run", "Recompute the proofs and figures of an evidence bundle."
    )
    verify.add_argument("bundle", metavar="BUNDLE")

    for command in (prove, fix, decide, why, teach, replay, agreement, read, verify):
        command.add_argument("--json", action="store_true", help="print one JSON object a line")


def _server_commands(commands: Any) -> None:
    serve = _command(commands, "serve", "server:serve", "Run the web server and its workers.")
    demo = _command(
        commands, "demo", "server:demo", "Run the web server and its workers, with synthetic data."
    )
    for command in (serve, demo):
        command.add_argument("--host", default="127.0.0.1")
        command.add_argument("--port", type=int, help="default: the first free port from 8000")
        command.add_argument(
            "--web-processes", type=int, metavar="N", help="default: 1 on SQLite, 2 on PostgreSQL"
        )

    web = commands.add_parser(
        "web", description="Used by serve: one more web process, on a socket that it inherits."
    )
    web.add_argument("--socket", type=int, required=True)
    web.set_defaults(run="server:web", data=None)

    worker = _command(commands, "worker", "server:worker", "Run one more worker.")
    worker.add_argument("--queues", default="proofs,archive,models", help="default: %(default)s")

    scheduler = _command(
        commands,
        "scheduler",
        "server:scheduler",
        "Recover lost jobs and run chores, as serve does.",
    )
    migrate = _command(
        commands, "migrate", "server:prepare", "Bring the database up to date, as serve does."
    )

    health = _command(
        commands, "health", "health:run", "Exit with 0 if a part of the installation is alive here."
    )
    health.add_argument("part", metavar="PART", help="an address, a worker's queue, or `scheduler`")

    backup = _command(
        commands, "backup", "backups:backup", "Write the whole installation to one file."
    )
    restore = _command(
        commands, "restore", "backups:restore", "Fill an empty installation from a backup."
    )
    for command in (backup, restore):
        command.add_argument("file", type=Path, metavar="FILE", help="or - for a pipe")

    reader = _command(commands, "reader", "server:reader", "Run the warm model reader on its own.")
    reader.add_argument("--host", default="127.0.0.1")
    reader.add_argument("--port", type=int, required=True)

    load = _command(
        commands,
        "import",
        "stored:import_cases",
        "Import a file of cases into a rulebook's archive.",
    )
    load.add_argument("rulebook", metavar="RULEBOOK", help="its name, or the number in its address")
    load.add_argument("cases", type=Path, metavar="CASES")
    load.add_argument(
        "--user", required=True, help="the author in whose name the import is recorded"
    )
    load.add_argument(
        "--dates", choices=["day", "month"], help="which comes first, where the file leaves it open"
    )
    _add_map(load)
    _add_each_turn(load)
    load.add_argument(
        "--same-ids",
        choices=["continue", "separate"],
        help="whether conversations carry on those that the archive has under the same ids",
    )
    load.add_argument(
        "--bad-rows", type=Path, metavar="CSV", help="write the rows that could not be read here"
    )
    _add_decimal(load)

    audit = _command(commands, "audit", "stored:verify_audit", "Check that the audit log is whole.")
    audit.add_argument("action", choices=["verify"])
    audit.add_argument(
        "--head", metavar="HASH", help="a hash noted earlier, which the log must still contain"
    )

    password = _command(
        commands,
        "password",
        "stored:set_password",
        "Set someone's password, and unlock the account.",
    )
    password.add_argument("username")

    for command in (
        serve,
        demo,
        worker,
        scheduler,
        migrate,
        health,
        backup,
        restore,
        reader,
        load,
        audit,
        password,
    ):
        command.add_argument(
            "--data", type=Path, metavar="FOLDER", help="the data folder (default: GUARDAPP_DATA)"
        )
