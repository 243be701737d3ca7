"""Writers to measure with: one that has no model, and one that asks a model nothing twice."""

import hashlib
import json
import random
import time

import llguidance

_LONGEST_ANSWER = 2000


class RandomWriter:
    """It takes any byte that the grammar allows, and tosses a coin for a yes or no."""

    def __init__(self, seed):
        self.name = f"random walk {seed}"
        self._seed = seed
        self._bytes = llguidance.LLTokenizer("byte")

    def write(self, task, requests):
        return map(self._walk, requests)

    def affirms(self, task, questions):
        return (self._chance(task.instructions + each).random() < 0.5 for each in questions)

    def _chance(self, text):
        return random.Random(f"{self._seed} {text}")

    def _walk(self, request):
        chance = self._chance(request.text + request.grammar)
        matcher = llguidance.LLMatcher(self._bytes, request.grammar, log_level=0)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        answer = []
        while not matcher.is_stopped() and len(answer) < _LONGEST_ANSWER:
            allowed = [token for token, bias in enumerate(matcher.compute_logit_bias()) if bias]
            if not allowed:
                break
            token = chance.choice(allowed)
            matcher.consume_token(token)
            if token != self._bytes.eos_token:
                answer.append(token)
        is_whole = matcher.is_stopped() and not matcher.is_error()
        return self._bytes.decode_str(answer).strip() if is_whole else ""


class CountingWriter:
    """It counts what a model is asked. With a folder, it keeps the answers there and reuses them.

    `load` gives the model's writer, and is not called if every answer is in the folder.
    """

    def __init__(self, name, load, folder=None):
        self.name = name
        self.asked = self.reused = 0
        self.processor_seconds = 0
        self._load = load
        self._folder = folder

    def write(self, task, requests):
        keys = [(each.text, each.grammar) for each in requests]
        return self._answers("write", task, requests, keys)

    def affirms(self, task, questions):
        return self._answers("affirms", task, questions, questions)

    def _answers(self, method, task, questions, keys):
        names = [
            hashlib.sha256(repr((self.name, method, task, key)).encode()).hexdigest()
            for key in keys
        ]
        answers = {name: json.loads(path.read_text()) for name, path in self._kept(names)}
        self.reused += len(answers)
        new = {
            name: each for name, each in zip(names, questions, strict=True) if name not in answers
        }
        if new:
            ask = getattr(self._load(), method)
            started = time.process_time()
            for name, answer in zip(new, ask(task, list(new.values())), strict=True):
                answers[name] = answer
                if self._folder:
                    (self._folder / name).write_text(json.dumps(answer))
            self.processor_seconds += time.process_time() - started
            self.asked += len(new)
        return iter([answers[name] for name in names])

    def _kept(self, names):
        paths = [(name, self._folder / name) for name in names] if self._folder else []
        return [(name, path) for name, path in paths if path.exists()]
