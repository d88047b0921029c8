"""Counting and comparing in gates. A *number* is a list of signals, lowest digit first."""

from collections import deque
from collections.abc import Sequence
from itertools import zip_longest

from jingpac.gp.builder import FALSE, TRUE, Builder

Number = list[int]


def constant(value: int) -> Number:
    return [TRUE if value >> digit & 1 else FALSE for digit in range(int(value).bit_length())]


def add_bits(builder: Builder, a: int, b: int, c: int) -> tuple[int, int]:
    """A full adder: (sum, carry)."""
    odd = builder.xor(a, b)
    return builder.xor(odd, c), builder.or_(builder.and_(a, b), builder.and_(odd, c))


def count_ones(builder: Builder, signals: Sequence[int]) -> Number:
    number, column = [], deque(signals)
    while column:
        carries: deque[int] = deque()
        while len(column) > 1:
            total, carry = add_bits(builder, *(column.popleft() if column else FALSE for _ in range(3)))
            column.append(total)
            carries.append(carry)
        number.append(column[0])
        column = carries
    return number


def greater(builder: Builder, a: Number, b: Number) -> int:
    so_far = FALSE
    for own, other in zip_longest(a, b, fillvalue=FALSE):
        so_far = builder.or_(builder.and_(own, other ^ 1), builder.and_(builder.or_(own, other ^ 1), so_far))
    return so_far


def minus(builder: Builder, number: Number, amount: int) -> tuple[Number, int]:
    """The difference, and whether it is at least zero."""
    digits, carry = [], TRUE
    for own, other in zip_longest(number, constant(amount), fillvalue=FALSE):
        digit, carry = add_bits(builder, own, other ^ 1, carry)
        digits.append(digit)
    return digits, carry


def greatest(builder: Builder, numbers: Sequence[Number]) -> tuple[Number, list[int]]:
    """The greatest number, and a signal for each that is high only for the first to have it."""
    if len(numbers) == 1:
        return numbers[0], [TRUE]
    half = len(numbers) // 2
    (left, left_wins), (right, right_wins) = greatest(builder, numbers[:half]), greatest(builder, numbers[half:])
    on_right = greater(builder, right, left)
    wins = [builder.and_(win, on_right ^ 1) for win in left_wins] + [builder.and_(win, on_right) for win in right_wins]
    return [builder.choose(on_right, b, a) for a, b in zip(left, right, strict=True)], wins
