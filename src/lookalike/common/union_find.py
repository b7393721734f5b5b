"""Union-find: which numbers belong together, directly or through a chain."""


class UnionFind:
    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def root(self, number: int) -> int:
        """The same for all that belong together."""
        parents = self._parents
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    def join(self, number: int, other: int) -> None:
        self._parents[self.root(number)] = self.root(other)
