"""Binary decision diagrams: sets of bit patterns, in a form where equal sets are one node.

A diagram is the number of its first node. Each node tests the bit at one level, and leads to later
levels only.
"""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence

Diagram = int
NEVER: Diagram = 0
ALWAYS: Diagram = 1

_MOST_KEPT = 750_000  # of nodes, and again of results: about 250 MB in all
_STEPS_BETWEEN_LOOKS = 4_096
_PAST_EVERY_LEVEL = sys.maxsize


class TooLargeError(Exception):
    """The sets cannot be held as diagrams."""


class Diagrams:
    """`look_at_the_clock` is called now and then. It may raise, and no finished work is lost."""

    def __init__(self, look_at_the_clock: Callable[[], object]) -> None:
        self._look_at_the_clock = look_at_the_clock
        # Each node's level, and where it leads if that bit is clear and if it is set.
        self.nodes: list[tuple[int, Diagram, Diagram]] = [
            (_PAST_EVERY_LEVEL, NEVER, NEVER),
            (_PAST_EVERY_LEVEL, ALWAYS, ALWAYS),
        ]
        self._numbers: dict[tuple[int, Diagram, Diagram], Diagram] = {}
        self._chosen: dict[tuple[Diagram, Diagram, Diagram], Diagram] = {}

    def close(self) -> None:
        """Frees every diagram now. Recursive functions refer back here, which delays collection."""
        self.nodes.clear()
        self._numbers.clear()
        self._chosen.clear()

    def bit(self, level: int) -> Diagram:
        return self._node(level, NEVER, ALWAYS)

    def _node(self, level: int, if_clear: Diagram, if_set: Diagram) -> Diagram:
        if if_clear == if_set:
            return if_clear
        node = (level, if_clear, if_set)
        number = self._numbers.get(node)
        if number is None:
            number = self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return number

    def choose(self, test: Diagram, if_so: Diagram, if_not: Diagram) -> Diagram:
        if test == ALWAYS or if_so == if_not:
            return if_so
        if test == NEVER:
            return if_not
        if if_so == ALWAYS and if_not == NEVER:
            return test
        key = (test, if_so, if_not)
        chosen = self._chosen.get(key)
        if chosen is not None:
            return chosen

        # Split on the earliest bit that any of the three tests. The others do not depend on it.
        test_level, test_clear, test_set = self.nodes[test]
        so_level, so_clear, so_set = self.nodes[if_so]
        not_level, not_clear, not_set = self.nodes[if_not]
        level = min(test_level, so_level, not_level)
        if test_level != level:
            test_clear = test_set = test
        if so_level != level:
            so_clear = so_set = if_so
        if not_level != level:
            not_clear = not_set = if_not
        if_clear = self.choose(test_clear, so_clear, not_clear)
        if_set = self.choose(test_set, so_set, not_set)
        chosen = self._chosen[key] = self._node(level, if_clear, if_set)
        if len(self._chosen) % _STEPS_BETWEEN_LOOKS == 0:
            self._keep_within_limits()
        return chosen

    def _keep_within_limits(self) -> None:
        if len(self.nodes) > _MOST_KEPT:
            raise TooLargeError
        if len(self._chosen) > _MOST_KEPT:
            self._chosen.clear()
        self._look_at_the_clock()

    def no(self, part: Diagram) -> Diagram:
        return self.choose(part, NEVER, ALWAYS)

    def both(self, first: Diagram, second: Diagram) -> Diagram:
        return self.choose(first, second, NEVER)

    def either(self, first: Diagram, second: Diagram) -> Diagram:
        return self.choose(first, ALWAYS, second)

    def differ(self, first: Diagram, second: Diagram) -> Diagram:
        return self.choose(first, self.no(second), second)

    def substituting(self, bits: Mapping[int, Diagram]) -> Callable[[Diagram], Diagram]:
        """A function that replaces the bits at these levels, all at once."""

        def join(level: int, if_clear: Diagram, if_set: Diagram) -> Diagram:
            return self.choose(bits.get(level, self.bit(level)), if_set, if_clear)

        return self._rebuilding(join)

    def forgetting(self, levels: Collection[int]) -> Callable[[Diagram], Diagram]:
        """A function that gives where a diagram is true for some value of these levels' bits."""

        def join(level: int, if_clear: Diagram, if_set: Diagram) -> Diagram:
            if level in levels:
                return self.either(if_clear, if_set)
            return self._node(level, if_clear, if_set)

        return self._rebuilding(join)

    def _rebuilding(
        self, join: Callable[[int, Diagram, Diagram], Diagram]
    ) -> Callable[[Diagram], Diagram]:
        rebuilt = {NEVER: NEVER, ALWAYS: ALWAYS}

        def rebuild(diagram: Diagram) -> Diagram:
            if diagram not in rebuilt:
                level, if_clear, if_set = self.nodes[diagram]
                rebuilt[diagram] = join(level, rebuild(if_clear), rebuild(if_set))
            return rebuilt[diagram]

        return rebuild

    def given(self, diagram: Diagram, bits: Mapping[int, bool]) -> Diagram:
        """What is left of the diagram once the bits at these levels are known."""
        left = {NEVER: NEVER, ALWAYS: ALWAYS}

        def narrow(part: Diagram) -> Diagram:
            if part not in left:
                level, if_clear, if_set = self.nodes[part]
                if level in bits:
                    left[part] = narrow(if_set if bits[level] else if_clear)
                else:
                    left[part] = self._node(level, narrow(if_clear), narrow(if_set))
            return left[part]

        return narrow(diagram)

    def parts_first(self, diagram: Diagram) -> Sequence[Diagram]:
        """Its nodes, each after those that it leads to."""
        found = set()
        pending = [diagram]
        while pending:
            part = pending.pop()
            if part not in found and part not in (NEVER, ALWAYS):
                found.add(part)
                pending.extend(self.nodes[part][1:])
        return sorted(found)
