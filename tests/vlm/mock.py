"""A chat server on loopback that says what a test tells it to."""

import base64
import io
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
from PIL import Image

PATIENCE = 30  # seconds


def completion(content, finish_reason="stop", **fields):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return {"choices": [choice], **fields}


def status(code, body=None, **headers):
    return SimpleNamespace(code=code, body={} if body is None else body, headers=headers)


def picture_in(request):
    url = request.get("image") or request["messages"][0]["content"][0]["image_url"]["url"]
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def prompt_in(request):
    return request["messages"][0]["content"][1]["text"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.send(self.server.models if self.path == "/v1/models" else status(404))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.headers.append(self.headers)
            self.server.requests.append(request | {"path": self.path})
            replies = self.server.replies
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send(reply(request, self.connection) if callable(reply) else reply)

    def send(self, reply):
        if reply is None:  # hang up
            return
        reply = completion(reply) if isinstance(reply, str) else reply
        reply = reply if isinstance(reply, SimpleNamespace) else status(200, reply)
        with suppress(OSError):
            self.send_response(reply.code)
            for name, value in reply.headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            is_raw = isinstance(reply.body, bytes)
            self.wfile.write(reply.body if is_raw else json.dumps(reply.body).encode())

    def log_message(self, *_):
        pass


def silence(request, connection):
    """Says nothing, until the client hangs up."""
    connection.settimeout(PATIENCE)
    with suppress(ConnectionError):
        connection.recv(1)


@contextmanager
def serving(*replies, model="openbmb/MiniCPM-OCR-1.0", **entry):
    """Replies are given in turn, and the last from then on.

    Each is a text, a JSON body, a `status`, None to hang up, or a function of the request and the
    connection that returns one of those.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests, server.headers = list(replies), [], []
        server.models = {"data": [{"id": model, **entry}]}
        server.lock = threading.Lock()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
