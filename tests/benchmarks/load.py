"""Offering calls to a gateway at a steady rate.

One thread sends requests that were written beforehand, so it takes little from a server on the
same cores.
"""

import asyncio
import gc
import re
import time
from urllib.parse import urlsplit

CONNECTIONS = 32
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def offer(url, key, bodies, rate, status=200):
    """Each call's seconds. The loop is open: a call is timed from when it was due.

    A slow server therefore cannot hide by slowing the caller, and a wait for a free connection
    counts against it.
    """
    address = urlsplit(url)
    head = (
        f"POST /api/v1/decide HTTP/1.1\r\nHost: {address.netloc}\r\nx-api-key: {key}\r\n"
        "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    ).encode()
    requests = [head % len(body) + body for body in bodies]
    gc.disable()  # A pause here would be blamed on the server.
    try:
        return asyncio.run(_send_all(address, requests, rate, status))
    finally:
        gc.enable()


async def _send_all(address, requests, rate, status):
    connections = [
        await asyncio.open_connection(address.hostname, address.port) for _ in range(CONNECTIONS)
    ]
    waits = [0.0] * len(requests)
    unsent = enumerate(requests)
    start = time.perf_counter() + 0.2

    async def send_on(reader, writer):
        for number, request in unsent:
            due = start + number / rate
            await asyncio.sleep(due - time.perf_counter())
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(_LENGTH.search(head)[1]))
            waits[number] = time.perf_counter() - due
            assert int(head.split()[1]) == status, body
        writer.close()

    await asyncio.gather(*(send_on(*connection) for connection in connections))
    return waits
