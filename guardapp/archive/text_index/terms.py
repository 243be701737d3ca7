"""Turning a text, or a search, into the numbers that the index holds.

A search finds parts of words, so the terms are not words. A **gram** is a run of up to four
characters in a word, and a **joint** is the four characters on each side of a space. Whenever a
text matches a search it has that search's terms, and so do a few texts that do not match.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guardapp.archive.search import Search

Terms = NDArray[np.uint32]  # below 2**31, as PostgreSQL's integers are
_Codes = NDArray[np.uint64]

# Stands for the terms of a block that is too long to index, which every search then reads.
ANYTHING = 2**31 - 1
BUCKETS = 2_048
_LONGEST_GRAM = 4
_SIDE = 4  # characters of a joint, before its space and after it
_SPACE = ord(" ")
# A phrase may end inside a joint, as "no pain" does. A joint keeps only four bits of each of its
# outer characters, so that a search can ask for every value that an unseen one could have.
_JOINT_BITS = np.uint64(0x0F0FFFFF_FFFF0F0F)
_VALUES_OF_AN_OUTER_CHARACTER = np.arange(16, dtype=np.uint64)
_INNER_CHARACTERS = 2  # on each side
_INNER_BITS = np.uint64(0x0000FFFF_FFFF0000)
_MOST_UNSEEN = 2
_MOST_CHOICES = 4  # Each may cost hundreds of look-ups.
_MOST_BUCKETS = 24
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


class Wanted(NamedTuple):
    """A text that matches has all of `terms`, and one at least of each of `choices`."""

    terms: list[int]
    choices: Sequence[list[int]] = ()


def terms_of_texts(lines: Sequence[str], ids: Sequence[str]) -> Terms:
    """Sorted, and each once. `lines` are as `on_one_line` gives them."""
    characters = _characters(" ".join(lines))
    vocabulary = b" ".join(set(characters.split(b" ")))
    codes = [_grams(vocabulary, length)[1] for length in range(1, _LONGEST_GRAM + 1)]
    codes.append(_joints(characters))
    of_ids = np.array([term_of_id(each) for each in ids], np.uint32)
    terms = np.sort(np.concatenate([*map(_hashed, codes), of_ids]))
    is_new = np.ones(len(terms), np.bool_)  # `np.unique` takes several times as long.
    is_new[1:] = terms[1:] != terms[:-1]
    return terms[is_new]


def term_of_id(external_id: str) -> int:
    return zlib.crc32(external_id.casefold().encode(errors="surrogatepass")) >> 1


def buckets_of_texts(lines: Sequence[str]) -> NDArray[np.bool_]:
    """For each bucket and each text, whether anything in the text falls in it."""
    places, buckets = _buckets(_characters(" ".join(lines)))
    owners = np.repeat(np.arange(len(lines)), [len(line) + 1 for line in lines])
    filled = np.zeros((BUCKETS, len(lines)), np.bool_)
    filled[buckets, owners[places]] = True
    return filled


def terms_wanted(search: Search) -> Wanted:
    terms: set[int] = set()
    for word in filter(None, _characters(" ".join(search.words)).split(b" ")):
        _, grams = _grams(word, min(len(word), _LONGEST_GRAM))
        terms.update(_hashed(grams).tolist())
    choices = []
    for phrase in map(_characters, search.phrases):
        for space, joint in zip(_spaces(phrase).tolist(), _joints(phrase), strict=True):
            possible = _possible_joints(joint, before=space, after=len(phrase) - space - 1)
            if len(possible) == 1:
                terms.update(possible)
            elif possible:
                choices.append(possible)
    return Wanted(sorted(terms), choices[:_MOST_CHOICES])


def buckets_wanted(search: Search) -> list[int]:
    """A text that matches has something in each."""
    wanted: set[int] = set()
    for text in (*search.words, *search.phrases):
        wanted.update(_buckets(_characters(text))[1].tolist())
    return sorted(wanted)[:_MOST_BUCKETS]


def _possible_joints(seen: np.uint64, before: int, after: int) -> list[int]:
    """The terms that a joint could have, with so many characters seen. None if too few are."""
    unseen = [*range(_SIDE - before), *range(_SIDE + after, 2 * _SIDE)]
    if min(before, after) < _INNER_CHARACTERS or len(unseen) > _MOST_UNSEEN:
        return []
    joints = np.array([seen])
    for place in unseen:
        values = _VALUES_OF_AN_OUTER_CHARACTER << np.uint64(8 * place)
        joints = np.bitwise_or.outer(joints, values).ravel()
    return list(_hashed(joints).tolist())


def _characters(text: str) -> bytes:
    """A byte for each, in any script: the lowest of its code point."""
    return text.encode("utf-32-le", "surrogatepass")[::4]


def _spaces(characters: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(characters, np.uint8) == _SPACE)


def _fours(characters: bytes) -> _Codes:
    """For each place and the end, the four characters from there on, with zeros past the end."""
    padded = characters + bytes(4)
    return np.ndarray(len(characters) + 1, "<u4", padded, strides=(1,)).astype(np.uint64)


def _grams(characters: bytes, length: int) -> tuple[NDArray[np.intp], _Codes]:
    """Where each begins, and its code."""
    is_in_a_word = np.frombuffer(characters + b" " * length, np.uint8) != _SPACE
    size = len(characters)
    fits = np.logical_and.reduce([is_in_a_word[offset : offset + size] for offset in range(length)])
    places = np.flatnonzero(fits)
    return places, _fours(characters)[places] & np.uint64(256**length - 1)


def _joints(characters: bytes) -> _Codes:
    """A code for each space, with zeros for what lies outside the text."""
    spaces = _spaces(characters)
    fours = _fours(bytes(_SIDE) + characters)
    before = fours[spaces]
    after = fours[spaces + _SIDE + 1]
    return (before | after << np.uint64(32)) & _JOINT_BITS


def _hashed(codes: _Codes) -> Terms:
    return (codes * _SCRAMBLER >> np.uint64(33)).astype(np.uint32)


def _buckets(characters: bytes) -> tuple[NDArray[np.intp], Terms]:
    """The place and the bucket of each longest gram, and of the inner characters of each joint."""
    starts, grams = _grams(characters, _LONGEST_GRAM)
    spaces = _spaces(characters)
    is_whole = (spaces >= _INNER_CHARACTERS) & (spaces + _INNER_CHARACTERS < len(characters))
    codes = np.concatenate([grams, _joints(characters)[is_whole] & _INNER_BITS])
    return np.concatenate([starts, spaces[is_whole]]), _hashed(codes) % np.uint32(BUCKETS)
