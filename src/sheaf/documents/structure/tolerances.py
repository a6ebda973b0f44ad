"""Every distance that decides structure. An em is the size of the text at hand."""

from msgspec import Struct


class Tolerances(Struct, frozen=True, kw_only=True):
    # Ems. A space is 0.25 to 0.35 em, and 0.6 in a typewriter face.
    word_gap: float = 0.75


DEFAULT = Tolerances()
