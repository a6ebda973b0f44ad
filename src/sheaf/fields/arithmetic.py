"""Whether figures add up. The reader chooses by this, and the checks flag by it."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import prod

from sheaf.fields.template import Check

CENT = Decimal("0.01")


def outcome(check: Check, terms: Sequence[Decimal]) -> Decimal:
    start = Decimal(1 if check.check == "product" else 0)
    return prod(terms, start=start) if check.check == "product" else sum(terms, start)


def slack(check: Check, terms: Sequence[Decimal]) -> Decimal:
    """A price is rounded before it is printed, and a quantity multiplies that error."""
    allowed = Decimal(str(check.tolerance))
    if check.check == "product" and len(terms) == 2:
        quantity, price = terms
        places = max(2, -int(price.as_tuple().exponent))
        allowed += min(abs(quantity) * Decimal(5).scaleb(-places - 1), abs(quantity * price) / 200)
    return allowed


def corrections(adjustments: Iterable[Decimal]) -> set[Decimal]:
    """What any of the adjustments may add: pages print discounts with and without a minus."""
    reachable = {Decimal(0)}
    for amount in adjustments:
        reachable |= {total + signed for total in reachable for signed in (amount, -amount)}
    return reachable


def holds(
    check: Check, terms: Sequence[Decimal], result: Decimal, adjustments: Iterable[Decimal] = ()
) -> bool:
    made, allowed = outcome(check, terms), slack(check, terms)
    if abs(result - made) <= allowed:
        return True
    if check.check == "product":
        # A line's adjustment is an amount or a rate.
        amounts = [form for a in adjustments for form in (a, made * a / 100)]
        return any(abs(result - made - c) <= allowed for c in corrections(amounts))
    return any(abs(result - made - c) <= allowed for c in corrections(adjustments))
