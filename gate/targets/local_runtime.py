"""Runs transformers models on the CPU. Only safetensors are read, and no model's code is run."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
import transformers
from transformers.cache_utils import DynamicCache, DynamicLayer

from gate.records.answer import Answer, Fault, Message
from gate.records.target import ModelSpec

DEFAULT_MAX_TOKENS = 512
# Bounds the memory of one step, however long the prompts are.
TOKENS_AT_ONCE = 16_000
TEXTS_AT_ONCE = 32
PROMPTS_KEPT = 4


@dataclass(frozen=True)
class Loaded:
    tokenizer: Any
    network: Any

    @property
    def window(self) -> int:
        longest = getattr(self.network.config, "max_position_embeddings", None)
        return int(longest or self.tokenizer.model_max_length)


class Runtime:
    """Used from one thread. Setting `closing` ends a generation after its current token."""

    def __init__(self, closing: threading.Event) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._closing = closing
        self._chat_models: dict[str, ChatModel] = {}
        self._embedders: dict[str, Loaded] = {}

    def complete(
        self, model: ModelSpec, chats: Sequence[Sequence[Message]]
    ) -> Sequence[Answer | Fault] | Fault:
        if model.name not in self._chat_models:
            loaded = _load(model.name, transformers.AutoModelForCausalLM, _fastest_type())
            if isinstance(loaded, Fault):
                return loaded
            if not loaded.tokenizer.chat_template:
                message = f"{model.name} has no chat template. Name an instruction-tuned model."
                return Fault(kind="rejected", message=message, final=True)
            self._chat_models[model.name] = ChatModel(loaded, self._closing)
        with torch.inference_mode():
            return self._chat_models[model.name].complete(model, chats)

    def embed(self, model: ModelSpec, texts: Sequence[str]) -> list[list[float]] | Fault:
        """The mean of each text's token vectors, scaled to length 1."""
        loaded = self._embedders.get(model.name) or _load(
            model.name, transformers.AutoModel, torch.float32
        )
        if isinstance(loaded, Fault):
            return loaded
        self._embedders[model.name] = loaded
        vectors: list[list[float]] = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            inputs = loaded.tokenizer(
                list(texts[start : start + TEXTS_AT_ONCE]),
                padding=True,
                truncation=True,
                max_length=min(loaded.window, loaded.tokenizer.model_max_length),
                return_tensors="pt",
            )
            with torch.inference_mode():
                states = loaded.network(**inputs).last_hidden_state
            sums = (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
            vectors += torch.nn.functional.normalize(sums).tolist()
        return vectors


def _fastest_type() -> Any:
    """bfloat16 is over twice as fast where the processor has it, and far slower elsewhere."""
    features = torch.cpu.get_capabilities()
    native = features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.bfloat16 if native else torch.float32


def _load(name: str, kind: Any, dtype: Any) -> Loaded | Fault:
    try:
        network = kind.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype=dtype
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        # A missing model and a hub that is down raise alike, so neither counts as retired.
        cause = str(error).strip().splitlines()[0]
        return Fault(kind="unreachable", message=f"Cannot load {name}: {cause}", final=True)
    return Loaded(tokenizer, network)


class ChatModel:
    def __init__(self, loaded: Loaded, closing: threading.Event) -> None:
        self._tokenizer, self._network = loaded.tokenizer, loaded.network
        self._window = loaded.window
        self._closing = closing
        self._prompts = PromptCache(loaded.network)
        ends = loaded.network.generation_config.eos_token_id or loaded.tokenizer.eos_token_id
        self._ends: list[int] = ends if isinstance(ends, list) else [ends]

    def complete(
        self, model: ModelSpec, chats: Sequence[Sequence[Message]]
    ) -> list[Answer | Fault]:
        options: dict[str, Any] = dict(model.params)
        most = options.pop("max_tokens", DEFAULT_MAX_TOKENS)
        rows = [self._encode(chat) for chat in chats]
        outcomes: dict[int, Answer | Fault] = {}
        # A row's room for an answer must not depend on which rows share its batch.
        by_room: dict[int, list[int]] = {}
        for index, row in enumerate(rows):
            if len(row) < self._window:
                by_room.setdefault(min(most, self._window - len(row)), []).append(index)
            else:
                detail = f"The prompt has {len(row)} tokens; the model takes {self._window}."
                outcomes[index] = Answer(text="", ending="too_long", detail=detail, cost=0)
        for room, indexes in by_room.items():
            size = max(1, TOKENS_AT_ONCE // (max(len(rows[index]) for index in indexes) + room))
            for start in range(0, len(indexes), size):
                part = indexes[start : start + size]
                answers = self._generate([rows[i] for i in part], room, options, model.timeout)
                outcomes.update(zip(part, answers, strict=True))
        return [outcomes[index] for index in range(len(rows))]

    def _encode(self, chat: Sequence[Message]) -> list[int]:
        turns = [{"role": message.role, "content": message.content} for message in chat]
        encoded = self._tokenizer.apply_chat_template(turns, add_generation_prompt=True)
        return list(encoded["input_ids"])

    def _generate(
        self, rows: list[list[int]], room: int, options: dict[str, Any], timeout: float
    ) -> list[Answer | Fault]:
        began = time.monotonic()
        shared, cache = self._prompts.shared_by(rows)
        width = max(map(len, rows))
        # Padding goes after the shared tokens, which so keep their places in the cache.
        tokens = [
            row[:shared] + [self._ends[0]] * (width - len(row)) + row[shared:] for row in rows
        ]
        mask = [[1] * shared + [0] * (width - len(row)) + [1] * (len(row) - shared) for row in rows]
        stop = options.get("stop") or []
        stops = [stop] if isinstance(stop, str) else stop
        output = self._network.generate(
            input_ids=torch.tensor(tokens),
            attention_mask=torch.tensor(mask),
            cache=cache,
            max_new_tokens=room,
            eos_token_id=self._ends,
            pad_token_id=self._ends[0],
            max_time=timeout,
            stopping_criteria=[lambda *_, **__: self._closing.is_set()],
            stop_strings=stops or None,
            tokenizer=self._tokenizer,
            **_sampling(options),
        )
        seconds = (time.monotonic() - began) / len(rows)
        return [
            self._decode(new, len(row), room, stops, seconds)
            for row, new in zip(rows, output[:, width:].tolist(), strict=True)
        ]

    def _decode(
        self, new: list[int], prompt_length: int, room: int, stops: list[str], seconds: float
    ) -> Answer | Fault:
        said = list(takewhile(lambda token: token not in self._ends, new))
        whole = text = self._tokenizer.decode(said, skip_special_tokens=True)
        for stop in stops:
            text = text.partition(stop)[0]
        ended = len(said) < len(new) or text != whole
        if not ended and len(new) < room:
            if self._closing.is_set():
                return Fault(kind="stopped", message="The run was stopped.", final=True)
            return Fault(kind="provider", message="The local model outlasted its `timeout`.")
        return Answer(
            text=text,
            ending="complete" if ended else "cut_off",
            detail="" if ended else f"The answer reached its limit of {room} tokens.",
            input_tokens=prompt_length,
            output_tokens=len(said),
            cost=0,
            seconds=seconds,
            served_by=getattr(self._network.config, "_commit_hash", None) or "",
        )


def _sampling(options: dict[str, Any]) -> dict[str, Any]:
    """Unless told to sample, transformers ignores a temperature."""
    chosen = {name: value for name, value in options.items() if name != "stop"}
    if chosen.get("temperature") == 0:
        return {"do_sample": False, "repetition_penalty": chosen.get("repetition_penalty", 1.0)}
    return {"do_sample": True, **chosen} if chosen.keys() - {"repetition_penalty"} else chosen


class PromptCache:
    """Attention states of recent prompts, so that only each case's own tokens are computed."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._recent: deque[tuple[list[int], Any]] = deque(maxlen=PROMPTS_KEPT)
        # Sliding windows and recurrent layers cannot be cut back or skip padding in the middle.
        layers = DynamicCache(config=network.config).layers
        self._usable = all(type(layer) is DynamicLayer for layer in layers)

    def shared_by(self, rows: list[list[int]]) -> tuple[int, Any]:
        """How many leading tokens the rows share, and those tokens' states for each row."""
        # The last token is left out: its output is the answer's first token.
        shared = min(_common_length(min(rows), max(rows)), min(map(len, rows)) - 1)
        if not self._usable or shared < 1:
            return 0, None
        prefix = rows[0][:shared]
        matches = [(_common_length(prefix, tokens), cache) for tokens, cache in self._recent]
        known, nearest = max(matches, key=lambda match: match[0], default=(0, None))
        if known < shared:
            nearest = self._network.base_model(
                input_ids=torch.tensor([prefix[known:]]),
                cache=self._copy(nearest, known, 1),
                use_cache=True,
            ).cache
            self._recent.append((prefix, nearest))
        return shared, self._copy(nearest, shared, len(rows))

    def _copy(self, cache: Any, length: int, rows: int) -> Any:
        copy = DynamicCache(config=self._network.config)
        for index, layer in enumerate(cache.layers if length else ()):
            keys, values = (
                states[:, :, :length].expand(rows, -1, -1, -1)
                for states in (layer.keys, layer.values)
            )
            copy.update(keys, values, index)
        return copy


def _common_length(a: list[int], b: list[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))
