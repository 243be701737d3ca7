"""What a turn costs the gateway in a short conversation and in a long one, and what a rebuild does.

Times are this process's CPU time on SQLite, with no network. The rules are the tests' own, with
four pattern facts and three remembered ones.
"""

import time
from statistics import median

from django.test.utils import setup_test_environment

from tests.app.gateway_rules import FORGETFUL, REMEMBERING
from tests.benchmarks.measure import report
from tests.benchmarks.stored import MESSAGE, REPLY, clinic_on_sqlite

CALLS = 50
LONG = 1_900


def milliseconds(chat):
    started = time.process_time()
    assert chat.say(MESSAGE, REPLY)["status"] == 200
    return (time.process_time() - started) * 1000


def usual(chat):
    return median(milliseconds(chat) for _ in range(CALLS))


def main():
    with clinic_on_sqlite() as (clinic, _):
        from tests.app.chats import Chat
        from tests.app.test_gateway import Caller

        setup_test_environment()
        caller = Caller(clinic)
        clinic.go_live(FORGETFUL)
        report("A turn under rules that remember nothing", f"{usual(Chat(caller)):.1f} ms")

        clinic.go_live(REMEMBERING)
        short = usual(Chat(caller))
        report(f"One of a conversation's first {CALLS} turns", f"{short:.1f} ms")

        rows = [f'{number},long,"{MESSAGE}","{REPLY}"\n' for number in range(LONG)]
        clinic.load("id,conversation,message,reply\n" + "".join(rows))
        chat = Chat(caller, name="long")
        report(f"A turn that rebuilds memory from {LONG:,} turns", f"{milliseconds(chat):.0f} ms")
        long = usual(chat)
        report("A turn after that", f"{long:.1f} ms", "under twice a first turn", long < 2 * short)


if __name__ == "__main__":
    main()
