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

# PostgreSQL then loses nothing when it crashes, but only when the machine does.
WITHOUT_FSYNC = ("-c", "fsync=off")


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


class Server:
    """A process that a test can crash and start again. It is ready once its log says `ready`."""

    def __init__(self, command, log, ready="", url="", crash=signal.SIGKILL, **options):
        self.command, self.log, self.url = command, Path(log), url
        self._ready, self._crash, self._options = ready, crash, options

    def start(self):
        with self.log.open("ab") as output:
            earlier = output.tell()
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                **self._options,
            )

        def is_ready():
            assert self.process.poll() is None, self.log.read_text()
            return self._ready.encode() in self.log.read_bytes()[earlier:]

        wait_for(is_ready, self.command[0])

    def crash(self):
        self.process.send_signal(self._crash)
        self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except AssertionError:
            self.crash()
            raise
        return self

    def __exit__(self, *_):
        self.crash()


def postgresql_programs():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if initdb is None:
        missing("PostgreSQL is not installed")
    return Path(initdb).resolve().parent


@contextmanager
def unprivileged_folder():
    """A folder, and how to run a program as its owner. PostgreSQL and PgBouncer refuse root."""
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            yield folder, {"user": "nobody", "cwd": "/"}
        else:
            yield folder, {}


@contextmanager
def postgresql_server(port=None, options=()):
    port, tools = port or free_port(), postgresql_programs()
    with unprivileged_folder() as (folder, user):
        data, url = f"{folder}/data", f"postgresql://guardapp@127.0.0.1:{port}/postgres"
        setup = [
            "-D",
            data,
            "-U",
            "guardapp",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        subprocess.run([tools / "initdb", *setup], check=True, capture_output=True, **user)
        command = [
            tools / "postgres",
            "-D",
            data,
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
            *options,
        ]
        # SIGQUIT stops it with no checkpoint, so that it starts again by crash recovery.
        with Server(
            command, f"{folder}/log", "ready to accept connections", url, signal.SIGQUIT, **user
        ) as server:
            yield server


@contextmanager
def postgresql(port=None):
    with postgresql_server(port) as server:
        yield server.url


@contextmanager
def pgbouncer(postgresql_port, sessions):
    """Gives its port. It pools by transaction, and uses its sessions in turn."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if program is None:
        missing("PgBouncer is not installed")
    port = free_port()
    settings = [
        "[databases]",
        f"* = host=127.0.0.1 port={postgresql_port} user=guardapp",
        "[pgbouncer]",
        "listen_addr = 127.0.0.1",
        f"listen_port = {port}",
        "unix_socket_dir =",
        "auth_type = any",
        "pool_mode = transaction",
        "server_round_robin = 1",
        f"default_pool_size = {sessions}",
    ]
    with unprivileged_folder() as (folder, user):
        file = Path(folder, "pgbouncer.ini")
        file.write_text("\n".join(settings))
        with Server([program, file], f"{folder}/log", "process up", **user):
            yield port


@contextmanager
def redis_server(port=None, options=("--save", "")):
    if not shutil.which("redis-server"):
        missing("Redis is not installed")
    port = port or free_port()
    command, url = (
        ["redis-server", *options, "--bind", "127.0.0.1", "--port", str(port)],
        f"redis://127.0.0.1:{port}/0",
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(command, f"{folder}/log", "Ready to accept connections", url, cwd=folder) as server,
    ):
        yield server


@contextmanager
def redis():
    with redis_server() as server:
        yield server.url


def environment_with(**settings):
    ours = ("GUARDAPP_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH")
    return {
        name: value for name, value in os.environ.items() if not name.startswith(ours)
    } | settings


class Installation:
    def __init__(self, process, log, environment):
        self.process, self.log, self.environment = process, log, environment
        printed = wait_for(
            lambda: ("Ctrl-C" in log.read_text() or process.poll() is not None) and log.read_text(),
            "Guardapp",
        )
        assert "Ctrl-C" in printed, printed
        self.url = re.search(r"running at (\S+)/", printed)[1]
        self.setup_url = next(iter(re.findall(r"administrator at (\S+)", printed)), None)
        self.passwords = dict(re.findall(r"^  (\w+) +(\S+)$", printed, re.MULTILINE))

    @contextmanager
    def workers_paused(self):
        """Waits for quiet first: a worker that is stopped in mid-write would hold SQLite's lock."""
        busy = (
            "from guardapp.jobs.models import ACTIVE, Job; "
            "print(Job.objects.filter(state__in=ACTIVE).count())"
        )
        wait_for(lambda: self.shell(busy) == "0\n", "the workers")
        # On PostgreSQL a second web process is among the children, and must keep answering.
        workers = [
            child
            for child in psutil.Process(self.process.pid).children()
            if "worker" in child.cmdline()
        ]
        with closing(
            sqlite3.connect(Path(self.environment["GUARDAPP_DATA"], "queue.sqlite3"), timeout=30)
        ) as queue:
            queue.execute("BEGIN EXCLUSIVE")
            for worker in workers:
                worker.suspend()
            wait_for(
                lambda: all(worker.status() == psutil.STATUS_STOPPED for worker in workers),
                "the pause",
            )
        try:
            yield
        finally:
            for worker in workers:
                worker.resume()

    def shell(self, script):
        command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", script]
        return subprocess.run(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def command(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "guardapp", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
        )


@contextmanager
def guardapp(command, folder, program=(sys.executable, "-m", "guardapp"), **settings):
    environment = environment_with(GUARDAPP_DATA=str(folder / "data")) | settings
    with running(
        [*program, command, "--port", "0"], log := folder / "log", env=environment, cwd=folder
    ) as process:
        yield Installation(process, log, environment)
