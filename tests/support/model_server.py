"""A loopback server that speaks both model APIs and answers as a test tells it to."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        turns = [m["content"] for m in self.body["messages"] if m["role"] == "system"]
        return self.body.get("system") or "\n".join(turns)

    @property
    def user(self):
        return [m["content"] for m in self.body["messages"] if m["role"] == "user"][-1]


@dataclass
class Raw:
    """A reply sent as it is. A status of None drops the connection; an iterator trickles."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


def completion(call, text):
    if call.path.endswith("/messages"):
        return {
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 10, "output_tokens": 5},
        }
    return {
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5},
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.calls.append(call)
        reply = self.server.reply(call)
        if isinstance(reply, str):
            reply = Raw(200, completion(call, reply))
        if reply.status is None:
            self.close_connection = True
            return
        if isinstance(reply.body, Iterator):
            self.send_response(reply.status)
            self.end_headers()
            self.wfile.writelines(reply.body)
            return
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """Set `reply` to a function from a Call to the answer's text or a Raw reply."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = []
        self.reply = lambda call: "ok"
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose in the tests of time-outs and signals."""

    def model(self, name="test-model", provider="openai", **more):
        return {"provider": provider, "name": name, "base_url": self.url, **more}
