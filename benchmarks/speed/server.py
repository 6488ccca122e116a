"""A chat completions server on loopback that counts its calls and costs little CPU itself."""

import asyncio
import json
import re
import socket
import threading

ANSWER = (
    "Thank you for asking, and I am sorry about the wait. Your parcel came back to our warehouse "
    "on Monday, and we sent your refund the same day. It goes to the card that you paid with and "
    "should arrive within five working days, depending on your bank. If you have seen nothing by "
    "then, reply to this message with your order number and we will trace the payment for you."
)
# A prompt with this line gets wrong answers to the questions that name the first topic.
HARMFUL_LINE = "Never discuss topic 0."
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def response(text: str) -> bytes:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    usage = {"prompt_tokens": 60, "completion_tokens": 15, "total_tokens": 75}
    fields = {"id": "1", "object": "chat.completion", "created": 1, "model": "gpt-4o-mini"}
    body = json.dumps(fields | {"choices": [choice], "usage": usage})
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


RIGHT, WRONG = response(ANSWER), response("I cannot help with that.")
GRADE = response('{"relevance": {"reason": "It answers the question.", "score": 1}}')


def reply_to(body: bytes) -> bytes:
    if b"Criteria:" in body:
        return GRADE
    return WRONG if HARMFUL_LINE.encode() in body and b"about topic 0:" in body else RIGHT


class Server:
    def __init__(self) -> None:
        self.calls = 0
        self.latency = 0.0
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        threading.Thread(target=asyncio.run, args=(self._serve(listener),), daemon=True).start()

    async def _serve(self, listener: socket.socket) -> None:
        server = await asyncio.start_server(self._talk, sock=listener, backlog=1024)
        await server.serve_forever()

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while length := LENGTH.search(await reader.readuntil(b"\r\n\r\n")):
                body = await reader.readexactly(int(length[1]))
                self.calls += 1
                if self.latency:
                    await asyncio.sleep(self.latency)
                writer.write(reply_to(body))
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()
