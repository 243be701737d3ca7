"""Real servers that the tests start for themselves, on loopback and in temporary folders."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from tests.needs import ROOT, missing


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, log, stop=signal.SIGINT, **options):
    with open(log, "wb") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT, **options
        )
    try:
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            raise


@contextmanager
def postgresql(port=None):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        missing("PostgreSQL is not installed")
    port, tools = port or free_port(), Path(initdb).resolve().parent
    user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "nobody")
        data = f"{folder}/data"
        setup = [initdb, "-D", data, "-U", "guardapp", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **user)
        command = [tools / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with running(command, log := Path(folder, "log"), **user):
            wait_for(lambda: "ready to accept connections" in log.read_text(), "PostgreSQL")
            yield f"postgresql://guardapp@127.0.0.1:{port}/postgres"


@contextmanager
def redis():
    if not shutil.which("redis-server"):
        missing("Redis is not installed")
    port = free_port()
    with running(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], os.devnull):
        wait_for(lambda: is_listening(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


class Installation:
    def __init__(self, process, log, environment):
        self.process, self.log, self.environment = process, log, environment
        printed = wait_for(
            lambda: ("Ctrl-C" in log.read_text() or process.poll() is not None) and log.read_text(), "Guardapp"
        )
        assert "Ctrl-C" in printed, printed
        self.url = re.search(r"running at (\S+)/", printed)[1]
        self.setup_url = next(iter(re.findall(r"administrator at (\S+)", printed)), None)
        self.passwords = dict(re.findall(r"^  (\w+) +(\S+)$", printed, re.MULTILINE))

    @contextmanager
    def workers_paused(self):
        """Waits for quiet first: a worker that is stopped in mid-write would hold SQLite's lock."""
        busy = "from guardapp.jobs.models import ACTIVE, Job; print(Job.objects.filter(state__in=ACTIVE).count())"
        wait_for(lambda: self.shell(busy) == "0\n", "the workers")
        workers = psutil.Process(self.process.pid).children()
        with closing(sqlite3.connect(Path(self.environment["GUARDAPP_DATA"], "queue.sqlite3"), timeout=30)) as queue:
            queue.execute("BEGIN EXCLUSIVE")
            for worker in workers:
                worker.suspend()
            wait_for(lambda: all(worker.status() == psutil.STATUS_STOPPED for worker in workers), "the pause")
        try:
            yield
        finally:
            for worker in workers:
                worker.resume()

    def shell(self, script):
        command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", script]
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    def command(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "guardapp", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
        )


@contextmanager
def guardapp(command, folder, program=(sys.executable, "-m", "guardapp"), **settings):
    ours = ("GUARDAPP_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"GUARDAPP_DATA": str(folder / "data"), **settings}
    with running([*program, command, "--port", "0"], log := folder / "log", env=environment, cwd=folder) as process:
        yield Installation(process, log, environment)
