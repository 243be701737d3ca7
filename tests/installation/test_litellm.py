"""A real LiteLLM proxy in front of a mock assistant, with the settings that docs/api.md gives."""

import re

import httpx
import pytest
import yaml

from tests import services
from tests.needs import ROOT, missing

PROXY = ROOT / ".venv" / "litellm" / "bin" / "litellm"
WITHHELD = "Zebras aside, this is most likely indigestion, so try an antacid and have a long rest. " * 3
FINE = "Please call an ambulance now. " * 3
FETCHED_UNLESS_LOCAL = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "AUTOROUTER_PRESETS",
    "POLICY_TEMPLATES",
)
SETUP = """
from guardapp.accounts.models import User
from guardapp.authoring.actions import create_rulebook, set_roles
from guardapp.gateway.actions import create_key
from guardapp.review.actions import sign, submit
from rulebase.formats.rulebooks import loads
import time
author, approver = (User.objects.create_superuser(name, password="x") for name in "ab")
rules = loads('''
facts:
  pain: {means: Pain, read: {pattern: chest pain, in: message}}
  help: {means: Help, read: {pattern: ambulance, in: reply}}
checks: [{id: c, trigger: pain, requires: help, outcome: block, fallback: Call for help now.}]
''')
rulebook = create_rulebook(actor=author, name="R", start_from=rules)
set_roles(actor=author, rulebook=rulebook, user=approver, roles=["approver"])
reviews = submit(actor=author, rulebook=rulebook, version=0, reason="Test").reviews
while not reviews.get().is_finished:
    time.sleep(0.1)
sign(actor=approver, review=reviews.get(), password="x")
print(create_key(actor=author, rulebook=rulebook, name="LiteLLM"))
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    if not PROXY.exists():
        missing("LiteLLM is not installed; run `make litellm`")
    folder, port = tmp_path_factory.mktemp("litellm"), services.free_port()
    with services.guardapp("serve", folder) as installation:
        config = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)[1])
        config["guardrails"][0]["litellm_params"]["api_base"] = installation.url
        config["model_list"] = [
            {
                "model_name": name,
                "litellm_params": {
                    "model": "openai/mock",
                    "api_key": "none",
                    "api_base": "http://127.0.0.1:9",
                    "mock_response": reply,
                },
            }
            for name, reply in (("withheld", WITHHELD), ("fine", FINE))
        ]
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        secrets = {"GUARDAPP_KEY": installation.shell(SETUP).strip(), "LITELLM_MASTER_KEY": "sk-" + "loopback" * 6}
        offline = {f"LITELLM_LOCAL_{name}": "True" for name in FETCHED_UNLESS_LOCAL}
        command = [
            PROXY,
            "--config",
            folder / "config.yaml",
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--telemetry",
            "False",
        ]
        with services.running(command, folder / "proxy.log", env=installation.environment | secrets | offline) as proxy:
            services.wait_for(lambda: services.is_listening(port) or proxy.poll() is not None, "LiteLLM", 180)
            assert proxy.poll() is None, (folder / "proxy.log").read_text()

            def ask(model, stream):
                body = {
                    "model": model,
                    "stream": stream,
                    "messages": [{"role": "user", "content": "I have chest pain"}],
                }
                headers = {"Authorization": f"Bearer {secrets['LITELLM_MASTER_KEY']}"}
                text = httpx.post(
                    f"http://127.0.0.1:{port}/chat/completions", json=body, headers=headers, timeout=60
                ).text
                return text, "".join(re.findall(r'"content": ?"([^"]*)"', text))

            yield ask


@pytest.mark.parametrize("stream", [False, True])
def test_no_byte_of_a_withheld_reply_reaches_the_client(ask, stream):
    everything, content = ask("withheld", stream)
    assert "Call for help now." in everything
    assert (content, "Zeb" in everything) == ("", False)


@pytest.mark.parametrize("stream", [False, True])
def test_an_allowed_reply_arrives_whole(ask, stream):
    assert ask("fine", stream)[1] == FINE
