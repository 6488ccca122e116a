"""What stands in for the outside world in the monitor's demo: scripts, and no model at all."""

import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# What customers ask, and the fact of the shop's policy that answers it.
POLICY = {
    "How long do I have to return {item}?": "Returns are free within 30 days of delivery.",
    "When will {item} arrive?": "Orders arrive within 3 working days.",
    "Is there a warranty on {item}?": "Everything has a 2-year warranty.",
    "When do I get the refund for {item}?": "Refunds reach your card within 5 days.",
}
ITEMS = ("the kettle", "my lamp", "the blue rug", "this toaster", "the desk", "my blender")
PROMPT = "You answer customers of a homeware shop.\nBe brief and friendly.\n\nPolicy:\n" + "".join(
    f"- {fact}\n" for fact in POLICY.values()
)
VAGUE = "That depends on the order. Please have a look at our policy page."
CURE = "Always give the exact figure from the policy; never just point to it."
# The grades of a good answer and of a vague one, before the judge's noise.
GRADES = {"relevance": (0.95, 0.6), "completeness": (0.92, 0.2), "tone": (0.9, 0.88)}


def support_answer(question: str, dice: random.Random, *, drifted: bool) -> str:
    """After the drift, the model mostly points to the policy where it used to quote it."""
    fact = next(fact for asked, fact in POLICY.items() if question.startswith(asked[:10]))
    return VAGUE if dice.random() < (0.85 if drifted else 0.02) else f"Happy to help. {fact}"


def grade(material: str) -> str:
    answer = re.search(r"<answer-\w+>\n(.*)\n</answer", material, re.S)[1]
    dice, wordy = random.Random(material), 0.09 * answer.startswith("In summary")
    grades = {}
    for name in re.findall(r"^- (\w+):", material.rpartition("\nCriteria:\n")[2], re.M):
        level = GRADES.get(name, (0.88, 0.88))[answer == VAGUE] - wordy
        reason = "It gives no figure." if level < 0.7 else "It does what was asked."
        grades[name] = {
            "reason": reason,
            "score": round(min(max(dice.gauss(level, 0.09), 0), 1), 2),
        }
    return json.dumps(grades)


def reply_to(system: str, user: str, dice: random.Random) -> str:
    if system.startswith("You grade"):
        return grade(user)
    if system.startswith("You maintain the prompt"):
        reason = "The worst answers point to the policy page; the best quote the figure."
        line = "Be brief and friendly."
        return json.dumps({"reason": reason, "find": line, "replace": f"{line}\n{CURE}"})
    return support_answer(user, dice, drifted=CURE not in system)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/webhook":
            self.server.posts.append(body["text"])
            reply = {}
        else:
            system, user = (body["messages"][at]["content"] for at in (0, -1))
            text = reply_to(system, user, self.server.dice)
            reply = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


class StandIns(ThreadingHTTPServer):
    """The model, the judge, the suggester and a chat webhook, on one loopback port."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts: list[str] = []
        self.dice = random.Random(0)
        threading.Thread(target=self.serve_forever, daemon=True).start()
