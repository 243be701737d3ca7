"""How a live call or a page waits for a model or a slow search: until when, and how many at once.

A request that waits holds no web thread, so the others go on being answered.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from django.conf import settings

from extraction.facts.evidence import Evidence, WhyUnread
from guardapp.lanes import BusyError, Lane, Places
from guardapp.web_threads import arrival, holds_up_others, stepping_aside
from rulebase.facts import Fact
from rulebase.patterns import PatternRead, slow_searches_within
from rulebase.rulebook import Rulebook as Rules

# Twice this must leave room under the web server's limit on connections.
CALLS_OF_A_RULEBOOK = 200
_CALLS = Places(CALLS_OF_A_RULEBOOK)
_PAGES = Places(8)  # Each keeps a database connection.
_SLOW_SEARCHES = Lane(1, in_all=4)  # Each takes a core. The parties are patterns.
# A search gets this even if a model has used up the time, since it may find an emergency.
_LEAST_SEARCH_SECONDS = 1


@dataclass
class Wait:
    """All the waiting of one request. The deadline is on the monotonic clock."""

    rulebook: int
    deadline: float
    is_page: bool
    unread: dict[Fact, WhyUnread] = field(default_factory=dict)
    _search_deadlines: dict[str, float] = field(default_factory=dict)

    @property
    def party(self) -> str:
        """Authors who try things out take nothing from their rulebook's patients."""
        return f"{'pages' if self.is_page else 'calls'}-{self.rulebook}"

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Raises BusyError at once if too many are waiting. Not for use in a transaction."""
        places = _PAGES if self.is_page else _CALLS
        # A form that is being answered may hold a lock on its connection.
        with places.taken_by(self.rulebook), stepping_aside(keeps_connection=self.is_page):
            yield

    @contextmanager
    def for_search(self, read: PatternRead) -> Iterator[float]:
        """Gives the seconds that a search may take, or raises TimeoutError."""
        soonest = time.monotonic() + _LEAST_SEARCH_SECONDS
        deadline = self._search_deadlines.setdefault(read.pattern, max(self.deadline, soonest))
        if holds_up_others():
            yield min(deadline, soonest) - time.monotonic()
            return
        try:
            with self.aside(), _SLOW_SEARCHES.turn(read.pattern, deadline):
                yield deadline - time.monotonic()
        except BusyError:
            raise TimeoutError from None


_current: ContextVar[Wait | None] = ContextVar("wait", default=None)


def current_wait() -> Wait | None:
    """None in a job, which nobody is kept waiting by."""
    return _current.get()


@contextmanager
def _waiting(wait: Wait) -> Iterator[Wait]:
    token = _current.set(wait)
    try:
        with slow_searches_within(wait.for_search):
            yield wait
    finally:
        _current.reset(token)


def waiting_as_call(rulebook: int) -> AbstractContextManager[Wait]:
    return _waiting(Wait(rulebook, arrival() + settings.READER_SECONDS, is_page=False))


def waiting_as_page(rulebook: int, seconds: float) -> AbstractContextManager[Wait]:
    return _waiting(Wait(rulebook, arrival() + seconds, is_page=True))


def with_why_unread(rules: Rules, evidence: Mapping[str, Evidence]) -> Mapping[str, Evidence]:
    """Adds why the reader left facts unanswered during this request."""
    wait = current_wait()
    if wait is None or not wait.unread:
        return evidence
    explained = dict(evidence)
    for name, each in evidence.items():
        if each.source == "unread" and rules.facts[name] in wait.unread:
            explained[name] = replace(each, why=wait.unread[rules.facts[name]])
    return explained
