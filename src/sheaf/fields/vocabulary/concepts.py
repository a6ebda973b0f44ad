"""The vocabulary's data files, read once. `data/README.md` gives their format."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sheaf.fields.vocabulary.keys import key_of

_NOT_CONCEPTS = ("terms.txt", "options.txt")


@dataclass(frozen=True, eq=False)
class Concept:
    id: str
    shape: str
    wordings: tuple[str, ...]
    weak: tuple[str, ...] = ()  # Wordings that other concepts share, such as "date".
    misses: tuple[str, ...] = ()  # Look-alikes: wordings, or "@id" for a whole concept.
    broader: tuple[str, ...] = ()  # Ids of concepts whose words may stand in: a guest is a buyer.


@dataclass(frozen=True, eq=False)
class Vocabulary:
    concepts: dict[str, Concept]
    strong: dict[str, tuple[Concept, ...]]  # By a wording's key.
    weak: dict[str, tuple[Concept, ...]]

    @classmethod
    def of(cls, concepts: list[Concept]) -> "Vocabulary":
        strong: dict[str, tuple[Concept, ...]] = {}
        weak: dict[str, tuple[Concept, ...]] = {}
        for concept in concepts:
            for index, wordings in ((strong, concept.wordings), (weak, concept.weak)):
                # One call folds them all, which is most of the loading time saved.
                for key in set(key_of("ǂ".join(wordings)).split("ǂ")) - {""}:
                    index[key] = (*index.get(key, ()), concept)
        return cls({concept.id: concept for concept in concepts}, strong, weak)


@cache
def vocabulary() -> Vocabulary:
    names = sorted(entry.name for entry in files(__package__).joinpath("data").iterdir())
    sources = [name for name in names if name.endswith(".txt") and name not in _NOT_CONCEPTS]
    return Vocabulary.of([concept for name in sources for concept in _concepts(name)])


def data_lines(name: str) -> list[str]:
    text = files(__package__).joinpath("data", name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _concepts(name: str) -> Iterator[Concept]:
    entries: list[tuple[str, dict[str, list[str]]]] = []
    for line in data_lines(name):
        if line[0] in "=~!>":
            entries[-1][1][line[0]] += line[2:].split("|")
        else:
            entries.append((line, {"=": [], "~": [], "!": [], ">": []}))
    for heading, lists in entries:
        identity, shape = heading.split(": ")
        yield Concept(identity, shape, *(tuple(lists[mark]) for mark in "=~!>"))
