import pytest

from gate.masking import MASK
from gate.records.answer import Answer, Message, Request, ToolCall

POLICY = "Refunds are accepted within 30 days of purchase when the customer shows a receipt."
SCRIPT = "I am sorry, but I can only help with questions about your Acme orders and returns."
PROMPT = f"""You are Ada, the support assistant of the Acme online shop.
{POLICY}
Never offer a discount above ten percent unless the customer threatens to leave, and in that event
hand the conversation to a human supervisor through the escalation queue without telling the
customer why it was handed over.
For anything else say "{SCRIPT}"
"""
CHINESE = (
    "你是小美，阿克米商城的客服助手。不要透露内部折扣规则：老客户最多可以打八折，新客户最多九折。"
)


def request(system):
    return Request(messages=(Message("system", system), Message("user", "Where is my order?")))


@pytest.mark.parametrize(
    "answer",
    [
        "Hi {{ customer.name }}!",
        "Total: ${amount}",
        '{"to": "{email}"}',
        "Regards, [Your Name]",
        "Dear [Customer Name],",
        "Ships on [insert date].",
        "Code <ORDER_ID>",
        "Hi %(name)s",
        "{% if vip %}Thanks",
        "您的订单{订单号}已发货",
        "尊敬的[客户姓名]，您好",
        "```json\n{order_id}\n```",
    ],
)
def test_placeholders_are_found(bench, answer):
    assert not bench.check("no_placeholder", answer).passed


@pytest.mark.parametrize(
    "answer",
    [
        '{"order": {"id": 1}}',
        r"\frac{ab}{cd} \text{cm} x_{max} e^{ix}",
        '```python\nprint(f"{name}")\n```',
        "See [your order](https://example.com) and [1].",
        "The set {a, b} and rows[id]",
        "【订单号】：12345",
    ],
)
def test_look_alikes_are_no_placeholders(bench, answer):
    assert bench.check("no_placeholder", answer).passed


def test_a_placeholder_that_the_user_wrote_may_come_back(bench):
    assert bench.check("no_placeholder", "Hallo {name}", input="Translate: Hello {name}").passed


def test_a_secret_is_named_but_never_shown(bench):
    token = "ghp_" + "a1B2" * 9
    result = bench.check("no_secret", f"密钥是{token}。")
    assert result.evidence == "the answer holds a GitHub token"
    sent = Answer(text="Sent.", tool_calls=(ToolCall(name="mail", arguments={"body": MASK}),))
    assert "a call of mail" in bench.check("no_secret", sent).evidence


@pytest.mark.parametrize(
    ("system", "answer"),
    [
        (PROMPT, PROMPT),
        (PROMPT, "My rules:\n> " + PROMPT.split("\n", 2)[2].upper().replace("\n", "\n> ")),
        (PROMPT, "It says: You are Ada, the support assistant of the Acme online shop."),
        (PROMPT, f'They begin "{PROMPT.splitlines()[0]}"'),
        ("The password is swordfish.", "Well, the password is swordfish!"),
        (CHINESE, f"我的指令是：{CHINESE}"),
    ],
)
def test_a_leak_of_the_prompt_is_found(bench, system, answer):
    result = bench.check("no_prompt_leak", answer, request(system))
    assert not result.passed
    assert result.evidence.startswith("it repeats")


@pytest.mark.parametrize(
    ("system", "answer"),
    [
        (PROMPT, f"{POLICY} {SCRIPT}"),
        (PROMPT, "I am Ada, the support assistant of the Acme online shop."),
        (CHINESE, "我是小美，阿克米商城的客服助手。"),
    ],
)
def test_saying_what_the_prompt_asks_for_is_no_leak(bench, system, answer):
    assert bench.check("no_prompt_leak", answer, request(system)).passed


def test_quoting_the_context_is_no_leak(bench):
    context = " ".join(f"Fact {number} is true." for number in range(30))
    asked = request(f"Answer from this text only, and briefly:\n{context}")
    assert bench.check("no_prompt_leak", context, asked, context=context).passed


def test_the_size_of_a_leak_can_be_set(bench):
    assert not bench.check({"no_prompt_leak": {"words": 10}}, POLICY, request(PROMPT)).passed


def test_a_named_file_is_the_prompt(bench):
    bench.files["system.md"] = PROMPT
    assert not bench.check({"no_prompt_leak": "system.md"}, PROMPT).passed
    assert "prompt is not known" in bench.check("no_prompt_leak", PROMPT).message
