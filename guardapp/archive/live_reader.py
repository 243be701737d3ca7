"""A warm reader in its own process, for readings that someone is waiting on.

It never queues behind the archive. One request holds all of a case's facts, and each line of the
response answers some of them, so that a slow fact does not cost those that are ready. A request
says whose it is and how long it will be waited for, and the reader drops it when that time is up.
"""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from contextvars import copy_context
from functools import cache
from hmac import compare_digest
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from extraction import facts as readers
from extraction.facts.asking import Ask, places_by_fact, sittings
from extraction.facts.deadlines import AbandonedError, reading_until, stop_if_abandoned
from extraction.facts.evidence import WhyUnread
from extraction.facts.pinning import read_of
from guardapp.archive.vectors import PassingVectors
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Revision, State
from guardapp.exact_json import read_json
from guardapp.lanes import BusyError, Lane, Places
from guardapp.waiting import CALLS_OF_A_RULEBOOK, current_wait
from guardapp.web_threads import holds_up_others
from rulebase.facts import Fact
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import to_data
from rulebase.patterns import Texts

# One for each request that may wait, and a few with which to refuse the rest.
READER_THREADS = 2 * CALLS_OF_A_RULEBOOK + 8
_REQUESTS = Places(CALLS_OF_A_RULEBOOK)
# A model on this machine is no quicker for being asked more at once, so a party has one turn of it.
_LOCAL_LANES = {"taught": Lane(1), "local": Lane(1)}
# Torch keeps workers and memory for each thread that calls it, so only these few do.
_MODEL_THREADS = ThreadPoolExecutor(2 * len(_LOCAL_LANES))
_JOBS = "jobs"
logger = logging.getLogger(__name__)


def _password() -> str:
    return salted_hmac("guardapp.reader", "", algorithm="sha256").hexdigest()


def read_now(fact: Fact, exchanges: Sequence[Texts]) -> list[readers.Reading | None]:
    return read_together_now([Ask(fact, texts) for texts in exchanges])


def read_together_now(asks: Sequence[Ask]) -> list[readers.Reading | None]:
    """Asks the reader process. What it has not answered by the request's deadline goes unread."""
    heard: dict[int, readers.Reading | WhyUnread] = {}
    otherwise = _listen(asks, heard) if asks else WhyUnread.UNAVAILABLE
    wait = current_wait()
    answers: list[readers.Reading | None] = []
    for place, ask in enumerate(asks):
        answer = heard.get(place, otherwise)
        if isinstance(answer, readers.Reading):
            answers.append(answer)
            continue
        answers.append(None)
        if wait:
            wait.unread[ask.fact] = answer
    return answers


def _listen(asks: Sequence[Ask], heard: dict[int, readers.Reading | WhyUnread]) -> WhyUnread:
    """Fills `heard`, and returns why any ask that is not in it went unanswered."""
    wait = current_wait()
    deadline = wait.deadline if wait else time.monotonic() + settings.READER_SECONDS
    if not settings.READER_URL:
        return WhyUnread.UNAVAILABLE
    if deadline <= time.monotonic() or holds_up_others():
        return WhyUnread.LATE
    try:
        with wait.aside() if wait else nullcontext():
            party = wait.party if wait else _JOBS
            for line in _response_lines(_request_for(asks), party, deadline):
                for place, data in json.loads(line):
                    is_excuse = isinstance(data, str)
                    heard[place] = WhyUnread(data) if is_excuse else readers.Reading.from_data(data)
    except BusyError:
        logger.warning("too many requests are waiting for the reader, so one was not read")
        return WhyUnread.BUSY
    except (OSError, HTTPException, ValueError) as error:
        logger.warning("the reader gave no answer (%s)", type(error).__name__)
    return WhyUnread.LATE if deadline <= time.monotonic() else WhyUnread.UNAVAILABLE


def _request_for(asks: Sequence[Ask]) -> bytes:
    """Each fact and each exchange is sent once, and an ask is the places of the two."""
    facts = {fact: place for place, fact in enumerate(places_by_fact(asks))}
    exchanges: dict[tuple[tuple[str, str | None], ...], int] = {}
    pairs = []
    for fact, texts in asks:
        exchange = exchanges.setdefault(tuple(texts.items()), len(exchanges))
        pairs.append([facts[fact], exchange])
    request = {
        "facts": [to_data(fact) for fact in facts],
        "exchanges": [dict(texts) for texts in exchanges],
        "asks": pairs,
    }
    return write_json(request).encode()


def _asks_in(body: bytes) -> list[Ask]:
    request = read_json(body.decode())
    facts = [Fact.model_validate(data) for data in request["facts"]]
    exchanges = request["exchanges"]
    return [Ask(facts[int(fact)], exchanges[int(exchange)]) for fact, exchange in request["asks"]]


def _response_lines(body: bytes, party: str, deadline: float) -> Iterator[bytes]:
    """This client knows no proxy and no redirect: patient text goes to the reader alone."""

    def seconds_left() -> float:
        # What has already arrived is still taken once the time is up.
        return max(deadline - time.monotonic(), 0.001)

    address = urlsplit(settings.READER_URL)
    connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
    with closing(connect(address.netloc, timeout=seconds_left())) as reader:
        headers = {"Authorization": _password(), "X-Party": party, "X-Seconds": str(seconds_left())}
        reader.request("POST", address.path or "/", body, headers)
        socket = reader.sock
        socket.settimeout(seconds_left())
        with reader.getresponse() as response:
            if response.status != HTTPStatus.OK:
                raise HTTPException
            while not response.isclosed():
                socket.settimeout(seconds_left())
                line = response.readline()
                if not line:
                    return
                yield line


def warm_up() -> None:
    """Loads the models of live revisions, so that the first patient does not wait for one."""
    for revision in Revision.objects.filter(state=State.LIVE):
        for name in model_facts(revision.rules):
            try:
                fact = revision.rules.facts[name]
                readers.reader_for(fact, readers.ReaderSettings.from_environment()).warm()
            except readers.ReaderUnavailable as error:
                logger.warning("%s", error)
    connection.close()


def _line(entries: Iterable[tuple[int, object]]) -> bytes:
    """Each is an ask's place, with its answer or with why it has none."""
    return json.dumps(list(entries)).encode() + b"\n"


def _kind_of(fact: Fact) -> str:
    return read_of(fact).reader or "local"


@cache
def _chat_lane(calls_at_once: int) -> Lane:
    return Lane(calls_at_once)


def _lane_of(kind: str) -> Lane:
    if kind == "chat":
        return _chat_lane(readers.ReaderSettings.from_environment().chat_live_concurrency)
    return _LOCAL_LANES[kind]


def _read_sitting(asks: Sequence[Ask], vectors: PassingVectors) -> list[readers.Reading]:
    stop_if_abandoned()
    try:
        reader_settings = readers.ReaderSettings.from_environment()
        return readers.reader_for(asks[0].fact, reader_settings, vectors).read_together(asks)
    finally:
        connection.close()


def _answer_lines(asks: Mapping[int, Ask]) -> Iterator[bytes]:
    """A line for each sitting of these asks, which are given by their places."""
    vectors = PassingVectors()
    all_places = list(asks)
    for sitting in sittings([ask.fact for ask in asks.values()]):
        places = [all_places[each] for each in sitting]
        own = [asks[place] for place in places]
        try:
            if _kind_of(own[0].fact) == "chat":
                answers = _read_sitting(own, vectors)
            else:
                answers = _MODEL_THREADS.submit(
                    copy_context().run, _read_sitting, own, vectors
                ).result()
        except readers.ReaderUnavailable as error:
            logger.warning("%s", error)
            yield _line((place, WhyUnread.UNAVAILABLE) for place in places)
        else:
            yield _line(zip(places, (answer.to_data() for answer in answers), strict=True))


def _lines_in_turn(asks: Sequence[Ask], party: str, deadline: float) -> Iterator[bytes]:
    """Each kind of model has its own lane, so a chat endpoint's wait delays no local model."""
    by_kind: dict[str, dict[int, Ask]] = defaultdict(dict)  # the quickest first
    for sitting in sittings([ask.fact for ask in asks]):
        for place in sitting:
            by_kind[_kind_of(asks[place].fact)][place] = asks[place]
    for kind, own in by_kind.items():
        try:
            with (
                _REQUESTS.taken_by(party),
                _lane_of(kind).turn(party, deadline),
                reading_until(deadline),
            ):
                yield from _answer_lines(own)
        except BusyError:
            logger.warning("a request could not have its turn in time, so it was not read")
            yield _line((place, WhyUnread.BUSY) for place in own)
        except AbandonedError:
            return


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """The reader process, as a WSGI application."""
    if (environ["REQUEST_METHOD"], environ["PATH_INFO"]) == ("GET", "/health"):
        start_response("200 OK", [("Content-Type", "application/json")])
        return [b'{"status": "alive"}']
    if not compare_digest(environ.get("HTTP_AUTHORIZATION", "").encode(), _password().encode()):
        start_response("403 Forbidden", [("Content-Type", "application/json")])
        return [b""]
    deadline = time.monotonic() + float(environ.get("HTTP_X_SECONDS", settings.READER_SECONDS))
    asks = _asks_in(environ["wsgi.input"].read())
    start_response("200 OK", [("Content-Type", "application/jsonl")])
    return _lines_in_turn(asks, environ.get("HTTP_X_PARTY", _JOBS), deadline)
