"""A loopback server that gives scripted responses, for what a real one will not do on demand."""

import json
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    delay_per_byte: float = 0


def saying(content, **options):
    return Response(json.dumps({"choices": [{"message": {"content": content}}]}), **options)


def choosing(message, finish_reason, **rest):
    return Response(
        json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}], **rest})
    )


def refusing(status, message, code=None, param=None):
    return Response(
        json.dumps({"error": {"message": message, "code": code, "param": param}}), status
    )


def answering(answer, quote="", **options):
    return saying(json.dumps({"quote": quote, "answer": answer}), **options)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script, requests = self.server.script, self.server.requests
        headers = {name.lower(): value for name, value in self.headers.items()}
        request |= {"path": self.path, "key": self.headers["Authorization"], "headers": headers}
        requests.append(request)
        response = script[min(len(requests), len(script)) - 1]
        response = response(request) if callable(response) else response
        self.server.closing.wait(response.delay)
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            if not response.delay_per_byte:
                self.wfile.write(response.body.encode())
                return
            for byte in response.body.encode():
                self.wfile.write(bytes([byte]))
                time.sleep(response.delay_per_byte)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512  # A burst of calls connects all at once.


@contextmanager
def serving(*script, certificate=None):
    """The last response repeats."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.closing = script, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
