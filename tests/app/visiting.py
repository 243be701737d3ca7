"""Opening every page of a clinic that has lived a while, and noting what each asks for."""

import re
from collections import Counter
from contextlib import contextmanager
from functools import cache

from django.db import connection
from django.urls import get_resolver, reverse

from guardapp.authoring.models import Role
from guardapp.notifying.models import Delivery
from guardapp.rating.models import ItemState
from tests.app.test_routes import routes

# These need a token, a policy or a model fact, which the year does not have.
_MISSING = {"token", "uidb64", "policy_id", "name"}
# Of a revision's pages, these exist only once it has been live.
_OF_THE_LIVE = {"report", "bundle", "hazard_log", "export_hazard_log"}


def visitor_to(clinic):
    """An administrator with every role, whom no page turns away."""
    visitor = clinic.person("visitor", *Role)
    visitor.is_superuser = True
    visitor.save()
    return visitor


def addresses(year, review):
    """By route. `review` is the one that is in hand."""
    rulebook = year.clinic.rulebook
    round_ = rulebook.rounds.filter(items__state=ItemState.CLOSED, ratings_needed=2).latest("pk")
    decision = rulebook.decisions.filter(needs_clinician=True).latest("position")
    values = {
        "rulebook_id": rulebook.pk,
        "number": review.revision.number,
        "section": "checks",
        "key": "rashes",
        "order": 0,
        "index": 0,
        "proof_id": review.proof_id,
        "job_id": review.proof.job_id,
        "import_id": rulebook.imports.latest("pk").pk,
        "incident_id": rulebook.incidents.earliest("pk").pk,
        "round_id": round_.pk,
        "item_id": round_.items.latest("pk").pk,
        "decision_id": decision.pk,
        "decision": decision.pk,
        "webhook_id": year.webhook.pk,
        "delivery_id": Delivery.objects.latest("notice").pk,
        "user_id": year.clinic.viewer.pk,
    }
    found = {}
    for namespace, name, parameters in routes(get_resolver().url_patterns):
        if _MISSING.isdisjoint(parameters):
            given = {each: values[each] for each in parameters}
            if name in _OF_THE_LIVE:
                given["number"] = rulebook.live.number
            address = reverse(namespace + name, kwargs=given)
            if "/cases/" in address and "number" in given:
                address = reverse(name, args=[rulebook.pk, decision.position + 1])
            found[name] = address
    del found["api-root"]  # It is the home page's address.
    found["live revision"] = year.clinic.url("revision", rulebook.live.number)
    found["resolved queue"] = year.clinic.url("queue", show="resolved")
    found["compare"] += f"?from={rulebook.live.number}&to={review.revision.number}"
    return found


@cache
def _shape_of(sql):
    """Without its values, and with a list of them as one."""
    without_values = re.sub(r'%s(, %s)*|\b\d+\b|"s\d+_x\d+"', "?", sql)
    as_one = re.sub(r'\(\?\), |"\w+"\."id" = \? OR ', "", without_values)
    return re.sub(r"[()]", "", as_one)


@contextmanager
def statements():
    """Counts each statement that is run, whatever its values and however many they are."""
    counts = Counter()

    def count(execute, sql, *arguments):
        counts[_shape_of(sql)] += 1
        return execute(sql, *arguments)

    with connection.execute_wrapper(count):
        yield counts


def open_page(client, address):
    """Reads a download to its end. Returns whether the route answers a GET with a page or file."""
    response = client.get(address)
    assert response.status_code < 500, address
    response.getvalue()
    return response.status_code == 200
