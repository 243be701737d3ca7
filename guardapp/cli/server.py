"""`guardapp serve` and `demo`.

Their parts also run on their own: `migrate`, `worker`, `scheduler` and `reader`.
"""

import os
import signal
import socket
import threading
import warnings
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import waitress
from waitress.server import create_server

from guardapp.cli.processes import Children, exit_with_parent
from guardapp.cli.stored import migrate, start_django
from guardapp.jobs.queues import QUEUES
from guardapp.logs import log_what_python_would_print
from rulebase.errors import InputError

# Calls that wait for the reader may hold 400 of them.
_CONNECTIONS = 500
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(8000, 8100) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family, backlog=1024)
        except (OSError, OverflowError) as error:
            problem = error
    raise InputError(
        f"Cannot listen on {host}, port {port or 8000}: {problem}. Choose another with --port."
    )


def _start(arguments: Namespace) -> None:
    exit_with_parent()
    start_django(arguments)
    log_what_python_would_print()


def _prepare() -> None:
    from guardapp.jobs.broker import prepare_broker

    migrate()
    prepare_broker()


def _setup_lines() -> list[str]:
    from django.conf import settings
    from django.urls import reverse

    from guardapp.accounts.actions import setup_token

    token = setup_token()
    if not token:
        return []
    link = f"{settings.PUBLIC_URL}{reverse('setup', args=[token])}"
    return [f"Make the first administrator at {link}"]


def _sign_in_lines(passwords: Mapping[str, str]) -> list[str]:
    if not passwords:
        return []
    rows = [("Sign in as", "with password"), *passwords.items()]
    return [f"  {username:<14} {password}" for username, password in rows]


def _local_url(host: str, port: int) -> str:
    """Where a browser on this machine finds a server that listens on `host`."""
    host = _LOOPBACK_OF_WILDCARD.get(host, host)
    if ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def prepare(arguments: Namespace) -> None:
    start_django(arguments)
    _prepare()
    print("\n".join(["The database is up to date.", *_setup_lines()]))


def demo(arguments: Namespace) -> None:
    # Its own folder, so that demo accounts never land in a real installation.
    arguments.data = (
        arguments.data or os.environ.get("GUARDAPP_DATA") or Path.home() / ".guardapp-demo"
    )
    serve(arguments, with_demo=True)


def serve(arguments: Namespace, with_demo: bool = False) -> None:
    listening = _listening(arguments.host, arguments.port)
    os.environ.setdefault("GUARDAPP_URL", _local_url(arguments.host, listening.getsockname()[1]))
    commands = [["worker", "--queues", queue] for queue in QUEUES]
    if "GUARDAPP_READER_URL" not in os.environ:
        with _listening("127.0.0.1", 0) as free:
            os.environ["GUARDAPP_READER_URL"] = f"http://127.0.0.1:{free.getsockname()[1]}"
            commands.append(["reader", "--port", str(free.getsockname()[1])])
    _start(arguments)
    _prepare()

    from django.conf import settings
    from django.db import connection
    from django.urls import reverse

    from guardapp.demo.loading import load_demo
    from guardapp.jobs.scheduler import schedule_forever

    # One Python process cannot use a second core. SQLite takes one writer at a time, so it would
    # gain nothing.
    usual = 1 if connection.vendor == "sqlite" else 2
    web_processes = arguments.web_processes or usual
    for _ in range(web_processes - 1):  # This process is the first.
        commands.append(["web", "--socket", str(listening.fileno())])
    sign_ins = load_demo() if with_demo else {}
    lines = [
        f"Guardapp is running at {settings.PUBLIC_URL}{reverse('home')}",
        f"Its data is in {settings.DATA_FOLDER}",
        *_sign_in_lines(sign_ins),
        *_setup_lines(),
    ]
    server = _web_server(listening, is_shared=web_processes > 1)
    threading.Thread(target=schedule_forever, daemon=True).start()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with Children(commands, listening), suppress(KeyboardInterrupt):
        print("\n".join([*lines, "Ctrl-C stops it."]), flush=True)
        server.run()


def _web_server(listening: socket.socket, is_shared: bool) -> Any:
    from django.conf import settings

    from guardapp.cli.channel import Channel, ChannelOfSharedSocket
    from guardapp.middleware import FORM_BYTES
    from guardapp.web_threads import WebThreads
    from guardapp.wsgi import application, load_views

    load_views()
    server: Any = create_server(
        application,
        sockets=[listening],
        threads=0,
        max_request_body_size=settings.UPLOAD_BYTES + FORM_BYTES,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,  # `select` fails past 1,024 open files.
        # There the proxy says which requests came by TLS.
        clear_untrusted_proxy_headers=not settings.PRODUCTION,
    )
    server.task_dispatcher = WebThreads()
    server.channel_class = ChannelOfSharedSocket if is_shared else Channel
    return server


def web(arguments: Namespace) -> None:
    _start(arguments)
    _web_server(socket.socket(fileno=arguments.socket), is_shared=True).run()


def worker(arguments: Namespace) -> None:
    if unknown := set(arguments.queues.split(",")) - set(QUEUES):
        raise InputError(
            f"--queues: there is no queue “{unknown.pop()}”; they are {', '.join(QUEUES)}"
        )
    _start(arguments)
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    # It concerns pickle, which is off.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")

    from guardapp.jobs.celery import app

    options = [
        "--pool=solo",
        f"--queues={arguments.queues}",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    ]
    app.worker_main(["--quiet", "worker", *options, f"--hostname={os.getpid()}@%h"])


def scheduler(arguments: Namespace) -> None:
    _start(arguments)

    from guardapp.jobs.heartbeats import sign_off
    from guardapp.jobs.scheduler import schedule_forever

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        schedule_forever()
    sign_off()


def reader(arguments: Namespace) -> None:
    _start(arguments)

    from guardapp.archive.live_reader import READER_THREADS, application, warm_up

    threading.Thread(target=warm_up, daemon=True).start()
    waitress.serve(
        application,
        sockets=[_listening(arguments.host, arguments.port)],
        threads=READER_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        _quiet=True,
    )
