"""What people and assistants wait for, on a real server with PostgreSQL and Redis."""

import os
import re
from statistics import median

import httpx

from extraction.starters import starters
from rulebase.formats.rulebooks import from_data
from tests import services
from tests.benchmarks import gateway, synthetic
from tests.benchmarks.gateway import key_for
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import clinic_on_postgresql

WITH_MODELS = starters()["medication-advice"]


def time_model_facts(clinic, url):
    key = key_for(clinic)

    def call(hours):
        body = {
            "message": (
                f"My chest has felt heavy for {hours} hours. I also feel sick {hours} times a day."
            ),
            "reply": f"Rest for {hours} days. Write again if it lasts {hours} weeks.",
        }
        return httpx.post(
            f"{url}/api/v1/decide", json=body, headers={"x-api-key": key}, timeout=600
        ).json()

    hours = iter(range(2, 10_000))
    services.wait_for(lambda: not call(next(hours))["suspect"], "the model", 900)
    timed = [best_of(1, lambda: call(next(hours))) for _ in range(10)]
    assert not any(answer["suspect"] for _, answer in timed)
    count = sum(fact.needs_model for fact in WITH_MODELS.facts.values())
    report(
        f"Gateway with {count} model facts on short texts: median",
        f"{median(seconds for seconds, _ in timed):.1f} s",
    )


def browser(clinic, url, user):
    token = "a" * 32
    cookies = {"sessionid": clinic.client(user).cookies["sessionid"].value, "csrftoken": token}
    return httpx.Client(
        base_url=url, cookies=cookies, headers={"X-CSRFToken": token}, follow_redirects=True
    )


def time_findings(clinic, url):
    client, waits = browser(clinic, url, clinic.author), []
    for seed in range(1, 7):
        clinic.draft(from_data(synthetic.rulebook_data(30, 50, seed)))
        waits.append(
            best_of(
                1,
                lambda: services.wait_for(
                    lambda: "faults found" in client.get(clinic.url("findings_panel")).text,
                    "findings",
                ),
            )[0]
        )
    report(
        "From an edit to its findings, 50 checks: median, slowest",
        f"{median(waits[1:]):.1f}, {max(waits[1:]):.1f} s",
        "about 2 s",
        median(waits[1:]) < 2,
    )


def time_rating(clinic, url):
    rater, other = (clinic.person(name, "rater") for name in ("first", "second"))
    round_, client = (
        clinic.start_round(range(2000), raters=[rater, other]),
        browser(clinic, url, rater),
    )
    page, waits = client.get(clinic.url("rate_next", round_.pk)), []
    for _ in range(50):
        seconds, page = best_of(
            1, lambda here=page.url: client.post(here, data={"answer-the-outcome": "allow"})
        )
        waits.append(seconds)
    assert re.search(r"50 of 2,000 rated", page.text)
    report(
        "From a rating to the next case, round of 2,000: median, slowest",
        f"{median(waits) * 1000:.0f}, {max(waits) * 1000:.0f} ms",
        "under 200 ms",
        max(waits) < 0.2,
    )


def main():
    with clinic_on_postgresql() as (clinic, folder), services.redis() as redis:
        gateway.go_live_watched(clinic)
        by_model = clinic.another()
        by_model.go_live(WITH_MODELS)
        with services.guardapp(
            "serve", folder, DATABASE_URL=os.environ["DATABASE_URL"], REDIS_URL=redis
        ) as installation:
            time_model_facts(by_model, installation.url)
            gateway.time_supplied_facts(clinic, installation.url, "PostgreSQL")
            gateway.time_turns(clinic.another(), installation.url)
            gateway.time_facts_that_are_not_live(clinic.another(), installation.url)
            time_rating(clinic, installation.url)
            time_findings(clinic.another(), installation.url)


if __name__ == "__main__":
    main()
