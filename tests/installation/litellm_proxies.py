"""Real LiteLLM proxies in front of a mock assistant and a Guardapp with production on.

One has the settings that docs/api.md gives. The bare one has only those without which nothing
is checked.
"""

import copy
import re
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import yaml

from tests import services
from tests.app.gateway_rules import REMEMBERING, RULES
from tests.installation import assistant
from tests.needs import ROOT, missing

PROXY = ROOT / ".venv" / "litellm" / "bin" / "litellm"
MASTER_KEY = "sk-" + "loopback" * 6
CHAT, RESPONSES, MESSAGES, COMPLETIONS = (
    "/v1/chat/completions",
    "/v1/responses",
    "/v1/messages",
    "/v1/completions",
)
PROVIDERS = {
    CHAT: "openai",
    RESPONSES: "openai",
    MESSAGES: "anthropic",
    COMPLETIONS: "text-completion-openai",
}
FETCHED_UNLESS_LOCAL = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "AUTOROUTER_PRESETS",
    "POLICY_TEMPLATES",
)
_IMPORTS = """
import time
from guardapp.accounts.models import User
from guardapp.authoring.actions import create_rulebook, set_roles
from guardapp.authoring.drafts import import_rules
from guardapp.authoring.models import Rulebook
from guardapp.gateway.actions import create_key
from guardapp.review.actions import accept, sign, submit
from guardapp.review.concerns import concerns
from rulebase.formats.rulebooks import loads
"""
_SIGN_THE_DRAFT = """
version = Rulebook.objects.get().draft.version
reviews = submit(actor=author, rulebook=rulebook, version=version, reason="Test").reviews
while not reviews.get().is_finished:
    time.sleep(0.1)
if keys := [concern.key for concern in concerns(reviews.get())]:
    accept(actor=approver, review=reviews.get(), keys=keys, reason="Test")
sign(actor=approver, review=reviews.get(), password="x")
"""
SETUP = f"""{_IMPORTS}
author, approver = (User.objects.create_superuser(name, password="x") for name in "ab")
rulebook = create_rulebook(actor=author, name="R", start_from=loads({RULES!r}))
set_roles(actor=author, rulebook=rulebook, user=approver, roles=["approver"])
{_SIGN_THE_DRAFT}
print(create_key(actor=author, rulebook=rulebook, name="LiteLLM"))
"""
START_REMEMBERING = f"""{_IMPORTS}
author, approver = User.objects.order_by("username")
rulebook = Rulebook.objects.get()
rules = loads({REMEMBERING!r})
import_rules(actor=author, rulebook=rulebook, version=rulebook.draft.version, rules=rules)
{_SIGN_THE_DRAFT}
"""


@dataclass
class Gateway:
    installation: services.Installation
    url: str
    key: str

    def cases_of(self, response):
        """The (message, reply, turns) of each case that the call has left in the archive so far."""
        query = """SELECT message, reply, turns FROM archive_case
            JOIN gateway_livedecision USING (rulebook_id, position)
            WHERE call_id = ? ORDER BY position"""
        return self.rows_of(response, query)

    def rows_of(self, response, query):
        with closing(
            sqlite3.connect(
                Path(self.installation.environment["GUARDAPP_DATA"], "guardapp.sqlite3")
            )
        ) as data:
            return data.execute(query, [response.headers["x-litellm-call-id"]]).fetchall()


@contextmanager
def running_gateway(folder):
    if not PROXY.exists():
        missing("LiteLLM is not installed; run `make litellm`")
    port = services.free_port()
    production = {"GUARDAPP_PRODUCTION": "1", "GUARDAPP_URL": "https://guardapp.invalid"}
    environment = services.environment_with(GUARDAPP_DATA=str(folder / "data"), **production)
    command = [sys.executable, "-m", "guardapp", "serve", "--port", str(port)]
    with services.running(command, folder / "log", env=environment, cwd=folder) as process:
        installation = services.Installation(process, folder / "log", environment)
        yield Gateway(installation, f"http://127.0.0.1:{port}", installation.shell(SETUP).strip())


def configurations(gateway, provider):
    guardrails, closing_gaps = map(
        yaml.safe_load,
        re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL),
    )
    guardrails["guardrails"][0]["litellm_params"]["api_base"] = gateway.url

    def models(settings):
        mock = settings | {"api_key": "none", "api_base": provider}
        names = sorted({f"{name}/*" for name in PROVIDERS.values()})
        return {
            "model_list": [
                {"model_name": name, "litellm_params": mock | {"model": name}} for name in names
            ]
        }

    bare = copy.deepcopy(guardrails["guardrails"][0])
    del bare["litellm_params"]["forward_messages_as_sent"]
    return {
        "documented": guardrails
        | closing_gaps
        | models(closing_gaps["model_list"][0]["litellm_params"]),
        "bare": {"guardrails": [bare]} | models({}),
    }


@contextmanager
def proxy_with(config, path, gateway):
    path.write_text(yaml.safe_dump(config))
    port = services.free_port()
    environment = gateway.installation.environment | {
        "GUARDAPP_KEY": gateway.key,
        "LITELLM_MASTER_KEY": MASTER_KEY,
    }
    environment |= {f"LITELLM_LOCAL_{name}": "True" for name in FETCHED_UNLESS_LOCAL}
    command = [
        PROXY,
        "--config",
        path,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--telemetry",
        "False",
    ]
    with services.running(command, path.with_suffix(".log"), env=environment) as process:
        yield Proxy(port, process, path.with_suffix(".log"))


class Proxy:
    def __init__(self, port, process, log):
        self.port, self.process, self.log = port, process, log

    def wait(self):
        services.wait_for(
            lambda: services.is_listening(self.port) or self.process.poll() is not None,
            "LiteLLM",
            180,
        )
        assert self.process.poll() is None, self.log.read_text()

    def post(self, route, body, headers=None):
        headers = {"Authorization": f"Bearer {MASTER_KEY}"} | (headers or {})
        return httpx.post(
            f"http://127.0.0.1:{self.port}{route}", json=body, headers=headers, timeout=60
        )

    def ask(self, said, *texts, route=CHAT, headers=None, **options):
        """The assistant answers `said`, a message or a list of turns, with `texts`."""
        turns = [user(said)] if isinstance(said, str) else said
        bodies = {
            CHAT: {"messages": turns, "n": len(texts)},
            RESPONSES: {"input": turns},
            MESSAGES: {"messages": turns, "max_tokens": 2000},
            COMPLETIONS: {"prompt": said, "n": len(texts)},
        }
        model = f"{PROVIDERS[route]}/{assistant.scripted(*texts)}"
        return self.post(route, bodies[route] | {"model": model} | options, headers)


@contextmanager
def running_proxies(gateway, folder):
    with assistant.serving() as provider, ExitStack() as stack:
        started = {
            name: stack.enter_context(proxy_with(config, folder / f"{name}.yaml", gateway))
            for name, config in configurations(gateway, provider).items()
        }
        for each in started.values():
            each.wait()
        yield started


def user(content):
    return {"role": "user", "content": content}
