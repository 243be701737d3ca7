"""Columns of facts.

A plane holds one bit a case, 64 to a word; bits past the last case mean nothing.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rulebase.facts import FAULTY, Fact, Observed

Plane = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Places = NDArray[np.int64]

# Layout version, bytes a value (0 for a plane), whether any is faulty, cases.
_HEADER = struct.Struct("<BB?xI")
_LAYOUT = 1
_LAYOUT_WITH_CARRIED = 2  # One more plane comes before the values.


def words(size: int) -> int:
    return -(-size // 64)


def pack(mask: Mask | NDArray[np.uint8]) -> Plane:
    packed = np.packbits(mask, bitorder="little")
    if spare := -len(packed) % 8:
        packed = np.concatenate([packed, np.zeros(spare, np.uint8)])
    return packed.view("<u8")


def unpack(plane: Plane, size: int) -> Mask:
    return np.unpackbits(plane.view(np.uint8), count=size, bitorder="little").view(np.bool_)


def count(plane: Plane) -> int:
    return int(np.bitwise_count(plane).sum())


def narrowest(least: int, most: int) -> np.dtype[Any]:
    """The smallest type that holds the range; Python's own integers where 64 bits are too few."""
    for width in (1, 2, 4, 8):
        if -(1 << (8 * width - 1)) <= least and most < 1 << (8 * width - 1):
            return np.dtype(f"<i{width}")
    return np.dtype(object)


@dataclass(frozen=True)
class Column:
    """One fact of many cases. `values` is a plane for a yes/no fact, and codes otherwise."""

    size: int
    known: Plane
    faulty: Plane
    values: Plane | Integers
    # For a remembered fact: the cases that do not supply it, but have it from the turn before.
    carried: Plane | None = None

    @classmethod
    def of(cls, fact: Fact, observed: Iterable[Observed]) -> Self:
        listed = list(observed)
        code_of = {
            each: None if each is None or each is FAULTY else fact.code(each)
            for each in set(listed)
        }
        codes = [code_of[each] for each in listed]
        known = np.array([code is not None for code in codes], np.bool_)
        given = np.array([each is not None for each in listed], np.bool_)
        least = fact.span[0]
        values = np.array(
            [least if code is None else code for code in codes], narrowest(*fact.span)
        )
        return cls.of_codes(fact, values, known, given & ~known)

    @classmethod
    def of_cells(cls, fact: Fact, cells: Sequence[str | None]) -> Self:
        """Supplied cells, each spelling read once. None is for a case with no such cell."""
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        each = cls.of(fact, map(fact.observe, places))
        order = np.fromiter(map(places.__getitem__, cells), np.intp)
        known, faulty = (unpack(plane, each.size)[order] for plane in (each.known, each.faulty))
        return cls.of_codes(fact, each.codes[order], known, faulty)

    @classmethod
    def of_codes(
        cls, fact: Fact, codes: Integers, known: Mask, faulty: Mask, carried: Mask | None = None
    ) -> Self:
        values = pack(codes != 0) if fact.kind.is_boolean else codes.astype(narrowest(*fact.span))
        carried_plane = None if carried is None else pack(carried)
        return cls(len(codes), pack(known), pack(faulty), values, carried_plane)

    @property
    def is_yes_no(self) -> bool:
        return self.values.dtype.kind == "u"

    @property
    def codes(self) -> Integers:
        if self.is_yes_no:
            return unpack(self.values.view("<u8"), self.size).view(np.int8)
        return self.values

    def observed(self, fact: Fact, place: int) -> Observed:
        """One case's value."""
        word, bit = divmod(place, 64)

        def is_set(plane: Plane | Integers) -> int:
            return int(plane[word]) >> bit & 1

        if is_set(self.faulty):
            return FAULTY
        if not is_set(self.known):
            return None
        return fact.value(is_set(self.values) if self.is_yes_no else int(self.values[place]))

    def followed_by(self, later: "Column", fact: Fact) -> Self:
        def joined(first: Plane, second: Plane) -> Mask:
            return np.concatenate([unpack(first, self.size), unpack(second, later.size)])

        codes = np.concatenate([self.codes, later.codes])
        known = joined(self.known, later.known)
        faulty = joined(self.faulty, later.faulty)
        if self.carried is None or later.carried is None:
            return self.of_codes(fact, codes, known, faulty)
        return self.of_codes(fact, codes, known, faulty, joined(self.carried, later.carried))

    def first(self, size: int) -> Self:
        """The column of only its first cases."""

        def cut(plane: Plane) -> Plane:
            return pack(unpack(plane, size))

        values = cut(self.values.view("<u8")) if self.is_yes_no else self.values[:size]
        carried = None if self.carried is None else cut(self.carried)
        return type(self)(size, cut(self.known), cut(self.faulty), values, carried)

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> Self:
        """Quicker than `followed_by`, where each but the last fills its planes' words."""
        if any(column.size % 64 for column in columns[:-1]):
            raise ValueError("only the last column may end inside a word")
        names = ["known", "faulty", "values"]
        if columns[0].carried is not None:
            names.append("carried")
        parts = (np.concatenate([getattr(each, name) for each in columns]) for name in names)
        return cls(sum(column.size for column in columns), *parts)

    def to_bytes(self) -> bytes:
        any_faulty = bool(self.faulty.any())
        layout = _LAYOUT if self.carried is None else _LAYOUT_WITH_CARRIED
        header = _HEADER.pack(
            layout, 0 if self.is_yes_no else self.values.itemsize, any_faulty, self.size
        )
        return (
            header
            + self.known.tobytes()
            + self.faulty.tobytes() * any_faulty
            + (b"" if self.carried is None else self.carried.tobytes())
            + self.values.tobytes()
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        layout, width, any_faulty, size = _HEADER.unpack_from(blob)
        if layout not in (_LAYOUT, _LAYOUT_WITH_CARRIED):
            raise ValueError(f"a column has layout {layout}, which this release cannot read")
        length = words(size)
        offset = _HEADER.size
        known = np.frombuffer(blob, "<u8", length, offset)
        offset += known.nbytes
        if any_faulty:
            faulty = np.frombuffer(blob, "<u8", length, offset)
            offset += faulty.nbytes
        else:
            faulty = np.zeros(length, "<u8")
        carried = None
        if layout == _LAYOUT_WITH_CARRIED:
            carried = np.frombuffer(blob, "<u8", length, offset)
            offset += carried.nbytes
        values = np.frombuffer(blob, f"<i{width}" if width else "<u8", offset=offset)
        return cls(size, known, faulty, values, carried)


def taken(columns: Mapping[str, Column], places: Places) -> dict[str, Column]:
    """The columns of only these cases. No plane is unpacked, so a few cases cost little."""
    their_bytes = places >> 3
    their_bits = np.uint8(1) << (places & 7).astype(np.uint8)
    none = np.zeros(words(len(places)), "<u8")

    def of_plane(plane: Plane) -> Plane:
        return pack(plane.view(np.uint8).take(their_bytes) & their_bits)

    def of_column(column: Column) -> Column:
        values = column.values
        return Column(
            len(places),
            of_plane(column.known),
            of_plane(column.faulty) if column.faulty.any() else none,
            of_plane(values.view("<u8")) if column.is_yes_no else values.take(places),
            None if column.carried is None else of_plane(column.carried),
        )

    return {name: of_column(column) for name, column in columns.items()}
