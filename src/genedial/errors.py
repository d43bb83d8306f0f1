"""The one error that means "your input needs a change"; anything else is a bug and keeps its traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """One or more mistakes in the user's files or settings, each with its remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return f"{len(self.problems)} problems:\n" + "\n".join(f"  - {problem}" for problem in self.problems)


class Problems:
    """Gathers mistakes, so that the user learns of all of them in one go."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, problem: str) -> None:
        if problem not in self.found:
            self.found.append(problem)

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            for problem in error.problems:
                self.add(problem)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def examples(items: Iterable[object], most: int = 5) -> str:
    """The first few items, quoted, for a message."""
    listed = list(items)
    shown = ", ".join(repr(str(item)[:60]) for item in listed[:most])
    return shown + (f" and {len(listed) - most:,} more" if len(listed) > most else "")
