"""Does a label that the vocabulary lacks still find its concept?

Usage: python benchmarks/vocabulary.py

A fifth of each concept's wordings is held out. The matcher, a small model trained on the rest
(softmax regression on letter n-grams) and the two together then name each one's concept.
"""

import random
import time
import zlib
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sheaf.fields.vocabulary.concepts import Concept, Vocabulary, vocabulary
from sheaf.fields.vocabulary.keys import key_of
from sheaf.fields.vocabulary.matcher import meaning_of

HELD_OUT = 0.2
QUESTIONS = 500
FEATURES = 8192
EPOCHS = 40
USABLE = 0.4  # About the least score at which the reader takes a label's value.

Matrix = NDArray[np.float32]


def split(chance: random.Random) -> tuple[list[Concept], list[tuple[str, int]]]:
    kept, held = [], []
    for number, concept in enumerate(vocabulary().concepts.values()):
        own = [w for w in concept.wordings[1:] if len(vocabulary().strong[key_of(w)]) == 1]
        gone = chance.sample(own, int(HELD_OUT * len(own)))
        keys = set(map(key_of, gone))
        wordings = tuple(w for w in concept.wordings if key_of(w) not in keys)
        kept.append(replace(concept, wordings=wordings))
        held += [(wording, number) for wording in gone]
    return kept, chance.sample(held, QUESTIONS)


def features(labels: list[str]) -> Matrix:
    rows = np.zeros((len(labels), FEATURES), np.float32)
    for row, label in zip(rows, labels, strict=True):
        key = f"<{key_of(label)}>"
        for size in (3, 4, 5) if key.isascii() else (1, 2, 3):
            for start in range(len(key) - size + 1):
                row[zlib.crc32(key[start : start + size].encode()) % FEATURES] = 1
        row /= max(1.0, float(np.linalg.norm(row)))
    return rows


def softmax(logits: Matrix) -> Matrix:
    raised = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Matrix = raised / raised.sum(axis=1, keepdims=True)
    return chances


def train(concepts: list[Concept]) -> Matrix:
    examples = [(w, n) for n, concept in enumerate(concepts) for w in concept.wordings]
    random.Random(0).shuffle(examples)
    rows, answers = features([w for w, _ in examples]), np.array([n for _, n in examples])
    weights = np.zeros((FEATURES, len(concepts)), np.float32)
    for _ in range(EPOCHS):
        for start in range(0, len(rows), 256):
            batch = rows[start : start + 256]
            used = np.flatnonzero(batch.any(axis=0))
            error = softmax(batch[:, used] @ weights[used])
            error[np.arange(len(batch)), answers[start : start + 256]] -= 1
            weights[used] -= batch[:, used].T @ error
    return weights


def main() -> None:
    concepts, questions = split(random.Random(1))
    words = Vocabulary.of(concepts)
    labels, answers = [w for w, _ in questions], np.array([n for _, n in questions])
    meanings = [meaning_of(c.wordings[0], concepts=[c.id], words=words) for c in concepts]
    started = time.process_time()
    matcher = np.array([[m.score(label) for m in meanings] for label in labels], np.float32)
    each = (time.process_time() - started) / matcher.size
    trained = softmax(features(labels) @ train(concepts))
    print(f"{len(concepts)} concepts, {len(vocabulary().strong)} wordings")
    print(f"{each * 1e6:.0f} microseconds to score a new label against a field")
    print("scorer\tright concept first\tusable for its concept\tusable for others, a label")
    both = np.maximum(matcher, np.where(matcher < 0, matcher, trained))
    for name, scores in (("matcher", matcher), ("trained", trained), ("both", both)):
        own = scores[np.arange(len(labels)), answers] >= USABLE
        others = (scores >= USABLE).sum(axis=1) - own
        first = (scores.argmax(axis=1) == answers).mean()
        print(f"{name}\t{first:.3f}\t{own.mean():.3f}\t{others.mean():.2f}")


if __name__ == "__main__":
    main()
