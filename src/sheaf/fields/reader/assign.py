"""Give all fields their values together, so that one candidate serves one field."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sheaf.fields.reader.candidates import Candidate
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.reader.wanted import SAME_WORDS, Wanted, wordings
from sheaf.fields.vocabulary.matcher import meaning_of

ACCEPTED = 0.42  # Below this a field stays empty...
BY_ELIMINATION = 0.2  # ...unless it is expected, and no other field wants the candidate.
UNCLAIMED = 0.1  # A date or an amount that no label speaks against.
CLEARLY = 0.8
AMONG_MANY = 0.3  # Pages are full of amounts and words, so elimination says less about them.
BELONGS = 0.35  # It stands in its owner's block.
STRAYS = 0.7  # It stands in another's block, or in none while its owner is not the sender.
PREFERRED = 0.2  # One of the field's `labels_when`.


class Pick(NamedTuple):
    """`rivals` are the best other values that no field took."""

    chosen: Ranked | None
    rivals: Sequence[Ranked] = ()


class Assignment:
    def __init__(self, wanted: Mapping[str, Wanted]) -> None:
        self.wanted = wanted
        self.chosen: dict[str, Ranked] = {}
        self.ranks: dict[str, list[Ranked]] = {}

    def add(self, ranks: Mapping[str, list[Ranked]]) -> None:
        """The surest pair of field and candidate is settled first, and so on down."""
        self.ranks |= ranks
        offers = [
            (ranked.score - 0.01 * self.wanted[name].field.helper, -order, name, ranked)
            for order, (name, ranking) in enumerate(ranks.items())
            for ranked in ranking[:12]
            if ranked.score >= self._floor(self.wanted[name])
        ]
        for *_, name, ranked in sorted(offers, key=lambda offer: offer[:2], reverse=True):
            if name not in self.chosen and self._is_free(name, ranked):
                self.chosen[name] = ranked
        for name, ranking in ranks.items():
            if (
                ranking
                and self.chosen.get(name) is not ranking[0]
                and not self.wanted[name].field.helper
            ):
                self._trade(name, ranking[0], ranks)

    def eliminate(self) -> None:
        """An empty field of a user's takes the one value of its kind that nothing has claimed,
        and an empty date the document's only date."""
        empty = [n for n, ranks in self.ranks.items() if ranks and n not in self.chosen]
        for name in sorted(empty, key=lambda name: -self.ranks[name][0].score):
            wanted = self.wanted[name]
            ranks = self.ranks[name]
            only = wanted.shape == "date" and len({r.candidate.key for r in ranks}) == 1
            stated = wanted.field.required or not (wanted.spelt_out or ranks[0].score < -UNCLAIMED)
            if only and stated and not wanted.field.rare and self._is_free(name, ranks[0]):
                self.chosen[name] = ranks[0]
            if wanted.spelt_out or wanted.field.rare or wanted.shape not in ("date", "amount"):
                continue
            left = [r for r in self.pick(name).rivals if r.score >= UNCLAIMED]
            if len(left) == 1 and not left[0].candidate.ties.own:
                self.chosen[name] = left[0]

    def _trade(self, name: str, wish: Ranked, ranks: Mapping[str, list[Ranked]]) -> None:
        """Take a field's best candidate from its holder, if the two are better off together."""
        if wish.score < ACCEPTED:
            return
        holders = [n for n, r in self.chosen.items() if n != name and self._clash(name, wish, n, r)]
        if len(holders) != 1 or holders[0] not in ranks:
            return
        pair, before = (name, holders[0]), dict(self.chosen)
        self.chosen[name] = wish
        del self.chosen[pair[1]]
        floor = self._floor(self.wanted[pair[1]])
        others = (r for r in ranks[pair[1]][:12] if r.score >= floor and self._is_free(pair[1], r))
        if (second := next(others, None)) and (second.score >= ACCEPTED or wish.label > 0.5):
            self.chosen[pair[1]] = second
        if self._worth(pair, self.chosen) <= self._worth(pair, before):
            self.chosen = before

    def _worth(self, names: Sequence[str], chosen: Mapping[str, Ranked]) -> float:
        """An empty field is no loss unless it is required."""
        empty = (0 if self.wanted[n].field.required else ACCEPTED for n in names if n not in chosen)
        return sum(chosen[name].score for name in names if name in chosen) + sum(empty)

    def _floor(self, wanted: Wanted) -> float:
        if wanted.field.rare:
            return CLEARLY
        if wanted.field.helper or (wanted.spelt_out and not wanted.field.required):
            return ACCEPTED
        common = wanted.shape in ("amount", "text", "place") and not wanted.is_choice
        return AMONG_MANY if common and not wanted.field.required else BY_ELIMINATION

    def _is_free(self, name: str, ranked: Ranked) -> bool:
        others = self.chosen.items()
        return not any(n != name and self._clash(name, ranked, n, other) for n, other in others)

    def _clash(self, name: str, ranked: Ranked, other_name: str, other: Ranked) -> bool:
        c, taken = ranked.candidate, other.candidate
        if "choice" in (c.sort, taken.sort) or (c.sort != taken.sort and c.spot is not taken.spot):
            return False
        mine, theirs = self.wanted[name].field, self.wanted[other_name].field
        if c.amount and (theirs.helper or (ranked.checked and (mine.helper or not other.checked))):
            return False
        if c.overlaps(taken):
            # A well-labelled text may hold another field's date or code.
            return (
                c.sort == taken.sort or min(ranked.label, other.label) < 0.6 or c.key == taken.key
            )
        differ = other_name in mine.differs_from or name in theirs.differs_from
        return (differ or (ranked.label < 0.3 and not c.amount)) and _same(c, taken)

    def pick(self, name: str) -> Pick:
        chosen = self.chosen.get(name)
        rivals: list[Ranked] = []
        for ranked in self.ranks.get(name, [])[:12]:
            c = ranked.candidate
            seen = [r.candidate for r in (*rivals, *filter(None, [chosen]))]
            if ranked.score < 0.03 or len(rivals) == 3:
                break
            if chosen and (
                c in chosen.parts or (c.overlaps(chosen.candidate) and c.sort != "choice")
            ):
                continue
            if not any(_same(c, other) for other in seen) and self._is_free(name, ranked):
                rivals.append(ranked)
        return Pick(chosen, rivals)

    def contest(self, name: str) -> float:
        """How much the keenest other field wanted this one's value more than its own."""
        mine = self.chosen[name]
        most = -1.0
        for other, ranking in self.ranks.items():
            if other == name or self.wanted[other].field.helper:
                continue
            theirs = self.chosen.get(other)
            for ranked in ranking[:4]:
                if ranked.candidate is mine.candidate and ranked is not theirs:
                    swapped = (
                        r.score
                        for r in self.ranks[name]
                        if theirs and r.candidate is theirs.candidate
                    )
                    kept = mine.score + (theirs.score if theirs else 0)
                    most = max(most, ranked.score + max(0, next(swapped, 0)) - kept)
        return most

    def weigh_belonging(self, wanted: Wanted, ranks: list[Ranked]) -> None:
        """Favour what stands with the field's `near` value, as a tax number with its company."""
        assert wanted.field.near is not None
        owner = self.wanted[wanted.field.near]
        parties = {
            n: r.candidate
            for n, r in self.chosen.items()
            if r.candidate.sort == "name" or n == owner.name
        }
        own_words = meaning_of("", concepts=wanted.field.concepts[:1], labels=wanted.field.labels)
        for ranked in ranks:
            c = ranked.candidate
            if ranked.score < 0.15:
                continue
            if any(
                own_words.score(tie.label) >= SAME_WORDS and tie.strength > 0.8
                for tie in c.ties.all
            ):
                ranked.score += BELONGS
            elif (whose := _whose(c, owner, parties)) is not None:
                ranked.score += BELONGS if whose else -STRAYS
            elif owner.shape in ("party", "company") and not owner.where.get("letterhead"):
                ranked.score -= 1.4 * STRAYS
            else:
                ranked.score += 0.1
        ranks.sort(key=lambda ranked: -ranked.score)

    def weigh_conditions(self, wanted: Wanted, ranks: list[Ranked]) -> None:
        for condition, labels in wanted.field.labels_when.items():
            name, _, option = condition.partition("=")
            if name in self.chosen and self.chosen[name].candidate.data == option:
                preferred = wordings(labels)
                for ranked in ranks[:12]:
                    c = ranked.candidate
                    near = (c.ties.own, c.headings.role)
                    ranked.score += PREFERRED * (max(map(preferred.score, near)) >= SAME_WORDS)
        ranks.sort(key=lambda ranked: -ranked.score)


def _same(one: Candidate, other: Candidate) -> bool:
    """A name and its short form count as one."""
    a, b = one.key, other.key
    if isinstance(a, str) and isinstance(b, str) and one.sort == other.sort == "name":
        short, long = sorted((a, b), key=len)
        return a == b or (len(short) >= 5 and (long.startswith(short) or long.endswith(short)))
    return a == b or (not isinstance(a, str) and not isinstance(b, str) and a == -b)


def _whose(c: Candidate, owner: Wanted, parties: Mapping[str, Candidate]) -> bool | None:
    """Whether it stands in the owner's block or in another party's; None if in neither."""
    role = c.headings.role
    if role and (side := c.sheet.side_heading(c.spot)) and side.text == role:
        return owner.score(role) > 0.4
    starts = (c.spot, c.ties.anchor or c.spot)
    block = {c.spot, *(spot for start in starts for spot in c.sheet.upwards(start))}
    left = c.sheet.left(starts[1])
    if left and not role and any(p.spot is left and p.part.label for p in parties.values()):
        block.add(left)  # "Buyer: Acme Ltd      Tax number: …"
    for spot in sorted(block, key=lambda s: (-s.top, -s.x0)):
        for name, party in parties.items():
            if spot is party.spot or (
                len(party.data) > 4 and party.data.lower() in spot.text.lower()
            ):
                return name == owner.name
    return owner.score(role) > 0.4 if role else None
