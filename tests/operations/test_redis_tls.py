"""`rediss://` against a real Redis, with a certificate for localhost that it signed itself."""

import subprocess

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from tests import services
from tests.operations.test_settings import settings_under

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "localhost.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run(
        [
            *request.split(),
            "-addext",
            "subjectAltName=DNS:localhost",
            "-keyout",
            file,
            "-out",
            file,
        ],
        check=True,
        capture_output=True,
    )
    return file


@pytest.fixture(scope="module")
def port(certificate):
    port = services.free_port()
    files = ["--tls-cert-file", certificate, "--tls-key-file", certificate]
    options = ["--save", "", "--tls-port", str(port), "--tls-auth-clients", "no", *files]
    with services.redis_server(options=options):
        yield port


@pytest.fixture
def connect(tmp_path):
    def connect(address):
        with Celery(set_as_current=False) as celery:
            celery.config_from_object(
                settings_under(tmp_path, REDIS_URL=address), namespace="CELERY"
            )
            with celery.connection_for_write() as broker:
                return broker.ensure_connection(max_retries=0).default_channel.client.ping()

    return connect


def test_a_certificate_that_nobody_vouches_for_is_refused(connect, port):
    with pytest.raises(OperationalError, match="certificate verify failed"):
        connect(f"rediss://localhost:{port}/0")


def test_the_systems_authorities_are_trusted_for_the_right_name_only(
    connect, port, certificate, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert connect(f"rediss://localhost:{port}/0")
    with pytest.raises(OperationalError, match="mismatch"):
        connect(f"rediss://127.0.0.1:{port}/0")


def test_the_address_can_name_an_authority(connect, port, certificate):
    assert connect(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")
    with pytest.raises(OperationalError, match="mismatch"):
        connect(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}")


def test_the_address_can_turn_checking_off(connect, port):
    assert connect(f"rediss://localhost:{port}/0?ssl_cert_reqs=none")
