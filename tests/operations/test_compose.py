"""The Compose file, as Compose reads it, run as plain processes.

Only its hosts, ports and folders are changed.
"""

import io
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from django.db import connection

from guardapp.backup.restoring import restore_backup
from guardapp.pages.gateway import bodies
from tests import services
from tests.needs import ROOT, missing
from tests.operations.calls import assert_a_clinician_is_called_despite_a_dead_webhook
from tests.operations.cases import MARK
from tests.operations.crowd import PROXIED, Crowd, assert_a_crowd_sees_no_error_during_an_import
from tests.operations.sites import Site, wait_for_jobs
from tests.receivers import MailServer

pytestmark = pytest.mark.slow

SERVERS = ("postgres", "redis")
PROCESSES = ("web", "proof-worker", "replay-worker", "model-worker", "scheduler", "reader")


def compose_config(folder, passwords, files=("compose.yaml",)):
    candidates = (
        ["docker", "compose"],
        ["docker-compose"],
        [str(Path(sys.prefix, "compose/bin/docker-compose"))],
    )
    for program in candidates:
        if (
            shutil.which(program[0])
            and subprocess.run([*program, "version"], capture_output=True).returncode == 0
        ):
            break
    else:
        missing("Docker Compose is not installed")
    for file in files:
        program += ["--file", shutil.copy(ROOT / "docker" / file, folder)]
    example = (ROOT / "docker" / "env.example").read_text()
    (folder / ".env").write_text(re.sub(r"(?m)(?<=_PASSWORD=)$", lambda _: passwords(), example))
    command = [*program, "config", "--format", "json"]
    return subprocess.run(command, env=services.environment_with(), capture_output=True, text=True)


class Deployment(Site):
    def __init__(self, folder):
        checked = compose_config(folder, lambda: secrets.token_hex(24))
        assert checked.returncode == 0
        assert checked.stderr == ""
        self.declared = json.loads(checked.stdout)["services"]
        self.ports = {port: str(services.free_port()) for port in ("5432", "6379", "8000", "8001")}
        self.url, self.processes = f"http://127.0.0.1:{self.ports['8000']}", {}
        variables = self.declared["web"]["environment"] | self.declared["redis"]["environment"]
        path = os.pathsep.join(
            map(
                str,
                [Path(sys.executable).parent, services.postgresql_programs(), os.environ["PATH"]],
            )
        )
        here = {name: self.here(value) for name, value in variables.items()}
        super().__init__(folder, **here, PATH=path, GUARDAPP_LEASE_SECONDS="10")
        # Never the machine's own servers.
        assert f"@127.0.0.1:{self.ports['5432']}/" in self.environment["DATABASE_URL"]
        assert f"@127.0.0.1:{self.ports['6379']}/" in self.environment["REDIS_URL"]

    def here(self, text):
        text = re.sub(r"\b(postgres|redis|reader)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(rf"\b({'|'.join(self.ports)})\b", lambda port: self.ports[port[0]], text)

    def command(self, service):
        return list(map(self.here, self.declared[service]["command"]))

    def is_healthy(self, service):
        kind, *check = map(self.here, self.declared[service]["healthcheck"]["test"])
        assert kind == "CMD"
        assert service not in SERVERS or set(check) & set(self.ports.values())
        return self.run(*check).returncode == 0

    def healthy(self, names):
        with ThreadPoolExecutor(2) as pool:
            return dict(zip(names, pool.map(self.is_healthy, names), strict=True))

    def readiness(self):
        try:
            return httpx.get(f"{self.url}/ready", timeout=60).json()
        except httpx.TransportError:
            return {}

    def up(self):
        self.processes["postgres"] = postgres = self.enter_context(
            services.postgresql_server(self.ports["5432"], self.command("postgres")[1:])
        )
        # The image makes a database that is named after its user.
        user = self.declared["postgres"]["environment"]["POSTGRES_USER"]
        assert self.run("psql", postgres.url, "-c", f"CREATE DATABASE {user}").returncode == 0
        self.processes["redis"] = self.enter_context(
            services.redis_server(self.ports["6379"], self.command("redis")[1:])
        )
        self.migrated = self.run(*self.command("migrate"), text=True)
        assert self.migrated.returncode == 0, self.migrated.stderr
        self.processes |= {name: self.start(*self.command(name)) for name in PROCESSES}
        self.callback(
            self.stop, "web", signal.SIGINT
        )  # Killing gunicorn would leave its workers behind for a while.
        services.wait_for(
            lambda: self.readiness().get("status") == "ready", "readiness", seconds=180
        )

    def stop(self, service, how=signal.SIGTERM):
        self.processes[service].process.send_signal(how)
        return self.processes[service].process.wait(60)


@pytest.fixture(scope="module")
def deployment(own_databases, tmp_path_factory):
    with (
        MailServer().running() as mail,
        Deployment(tmp_path_factory.mktemp("compose")) as deployment,
    ):
        deployment.mail = mail
        deployment.environment |= mail.variables  # as .env gives them to every service
        deployment.up()
        with deployment.attached():
            yield deployment
        assert MARK not in deployment.logs() + deployment.processes["postgres"].log.read_text()


@pytest.fixture(scope="module")
def crowd(deployment):
    return Crowd(deployment.url, deployment.environment["GUARDAPP_URL"])


def test_compose_refuses_the_example_until_it_has_passwords(tmp_path):
    refused = compose_config(tmp_path, str)
    assert refused.returncode != 0
    assert "_PASSWORD in .env" in refused.stderr


def test_the_gpu_file_builds_for_a_gpu_and_reserves_one_where_models_are_loaded(tmp_path):
    checked = compose_config(tmp_path, secrets.token_hex, ["compose.yaml", "compose.gpu.yaml"])
    declared = json.loads(checked.stdout)["services"]
    reserving = {name: service for name, service in declared.items() if "deploy" in service}
    assert set(reserving) == {"reader", "model-worker"}
    for service in reserving.values():
        [device] = service["deploy"]["resources"]["reservations"]["devices"]
        assert device["capabilities"] == ["gpu"]
        assert service["build"]["args"] == {"TORCH": "pytorch-gpu"}
        assert service["build"]["dockerfile"] == "docker/Dockerfile"


def test_every_service_is_checked_and_only_the_web_server_is_published(deployment):
    declared = deployment.declared
    assert set(declared) == {*SERVERS, *PROCESSES, "migrate"}
    assert [
        (name, port["host_ip"]) for name in declared for port in declared[name].get("ports", ())
    ] == [("web", "127.0.0.1")]
    for name in (*PROCESSES, "migrate"):
        assert declared[name]["environment"] == declared["web"]["environment"]
        assert declared[name]["environment"]["GUARDAPP_DATA"] in [
            each["target"] for each in declared[name]["volumes"]
        ]
    services.wait_for(lambda: services.is_listening(int(deployment.ports["8001"])), "the reader")
    assert deployment.healthy(SERVERS + PROCESSES) == dict.fromkeys(SERVERS + PROCESSES, True)


def test_the_images_own_command_is_the_web_services_and_is_not_run_as_root(deployment):
    last_stage = (ROOT / "docker" / "Dockerfile").read_text().rsplit("\nFROM ", 1)[1]
    assert (
        json.loads(re.search(r"^CMD (.*)", last_stage, re.MULTILINE)[1])
        == deployment.declared["web"]["command"]
    )
    assert int(re.findall(r"^USER (.*)", last_stage, re.MULTILINE)[-1]) > 0


def test_the_link_that_migrate_prints_opens_only_through_tls(deployment):
    public = deployment.environment["GUARDAPP_URL"]
    link = re.search(r"administrator at (\S+)", deployment.migrated.stdout)[1]
    plain, proxied = (
        httpx.get(link.replace(public, deployment.url), headers=headers)
        for headers in ({}, PROXIED)
    )
    assert plain.status_code == 301
    assert plain.headers["Location"] == link
    assert proxied.status_code == 200
    assert "Secure" in proxied.headers["Set-Cookie"]
    assert "max-age" in proxied.headers["Strict-Transport-Security"]
    assert httpx.get(f"{deployment.url}/static/app.css", headers=PROXIED).status_code == 200
    assert link.split("/")[-2] not in deployment.logs()


def test_an_upload_past_the_limit_is_refused_before_any_of_it_is_sent(deployment):
    with socket.create_connection(("127.0.0.1", deployment.ports["8000"]), timeout=60) as server:
        headers = {"Host": "127.0.0.1", "Content-Length": 3 * 1024**3, **PROXIED}
        lines = [
            "POST /rulebooks/1/imports/ HTTP/1.1",
            *(f"{name}: {value}" for name, value in headers.items()),
        ]
        server.sendall("\r\n".join([*lines, "", ""]).encode())
        assert server.makefile().readline().split()[1] == "413"


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "web:8000"])
def test_the_gateway_takes_a_chunked_call_at_its_documented_addresses(deployment, crowd, host):
    def post(*chunks):
        headers = {"Host": host, "x-api-key": crowd.key}
        return httpx.post(
            f"{deployment.url}/api/v1/decide", content=iter(chunks), headers=headers, timeout=60
        )

    decided = post(b'{"reply": "Take ', b'5 ml"}')
    assert decided.status_code == 200
    assert decided.json()["facts"]["gives_amount"] is True
    assert post(b'{"reply": "', b"x" * (bodies.CALL_BYTES + 1), b'"}').status_code == 413


def test_twenty_five_people_see_no_error_during_an_import(deployment, crowd):
    assert_a_crowd_sees_no_error_during_an_import(crowd)
    wait_for_jobs()
    logged = deployment.json_logs()
    assert [line for line in logged if line["level"] in ("error", "critical")] == []
    assert ("/api/v1/decide", 200) in {(line.get("route"), line.get("status")) for line in logged}


def test_an_urgent_reply_calls_a_clinician(deployment, crowd):
    clinic = crowd.clinic.another()
    assert_a_clinician_is_called_despite_a_dead_webhook(deployment.url, clinic, deployment.mail)


def test_a_live_backup_and_crashes_of_redis_and_postgresql_lose_nothing_acknowledged(
    deployment, crowd, tmp_path
):
    postgres, redis = map(deployment.processes.get, SERVERS)
    with crowd.working():
        redis.crash()
        services.wait_for(
            lambda: all(crowd.acknowledged_so_far().values()), "one write of each kind"
        )
        before_the_backup = crowd.acknowledged_so_far()
        with ThreadPoolExecutor() as pool:
            backup = pool.submit(deployment.guardapp, "backup", "-")
            crowd.wait_for_a_turn_each()
        assert "the broker does not answer" in deployment.readiness()["problems"]
        postgres.crash()
        connection.close()
        services.wait_for(lambda: crowd.errors, "the crowd to notice")
        assert deployment.healthy([*SERVERS, "web"]) == dict.fromkeys([*SERVERS, "web"], False)
        assert httpx.get(f"{deployment.url}/health", timeout=60).status_code == 200
        refused = crowd.browser().post(
            "/api/v1/decide", json={"reply": "Rest"}, headers={"x-api-key": crowd.key}
        )
        assert refused.status_code == 503
        assert refused.json()["outcome"] == "block"
        redis.start()
        postgres.start()
        crowd.wait_for_a_turn_each(despite_errors=True)
    crowd.assert_kept(crowd.acknowledged_so_far())
    services.wait_for(lambda: deployment.readiness()["status"] == "ready", "readiness")
    assert "OperationalError" in {line.get("error") for line in deployment.json_logs()}
    with Site(tmp_path).attached():
        restore_backup(io.BytesIO(backup.result()))
        crowd.assert_kept(before_the_backup)


def test_a_stopped_service_fails_its_own_health_check(deployment):
    assert deployment.stop("model-worker") == 0
    assert deployment.stop("scheduler") == 0
    deployment.stop("reader")
    gone = ["no worker serves the models queue", "no scheduler is running"]
    services.wait_for(
        lambda: deployment.readiness() == {"status": "degraded", "problems": gone}, "their absence"
    )
    expected = {"model-worker": False, "scheduler": False, "reader": False, "web": True}
    assert deployment.healthy(list(expected)) == expected
