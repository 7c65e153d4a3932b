"""No list is cut without its total and a way to the rest. The page number is in the URL."""

import math
from dataclasses import dataclass

from markupsafe import Markup

from akgp.app import url
from akgp.app.display import tag
from akgp.phrases import singular


def number_of(count: int, plural: str) -> str:
    """Such as "1 entity" or "1,200 entities"."""
    *first, noun = plural.split()
    return " ".join([f"{count:,}", *first, singular(noun) if count == 1 else noun])


@dataclass(frozen=True)
class Paging:
    total: int  # items on all pages
    size: int  # items on one
    name: str = ""  # tells apart the lists of one view

    @property
    def parameter(self) -> str:
        return f"{self.name}-{url.PAGE}" if self.name else url.PAGE

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def number(self) -> int:
        """From 1. A list may have shrunk since it was linked, so a page past its end means the last."""
        try:
            return min(max(1, int(url.get(self.parameter) or 1)), self.last)
        except ValueError:
            return 1

    @property
    def shown(self) -> slice:
        return slice((self.number - 1) * self.size, min(self.number * self.size, self.total))

    def links(self, noun: str, to_top: bool = False) -> Markup:
        """Such as "26 to 50 of 483 facts", with links to the pages around. `to_top` scrolls up on a click."""
        if self.last == 1:
            return tag("div", tag("span", number_of(self.total, noun)), kind="pager")
        number = self.number
        targets = {"First": 1, "Previous": number - 1, "Next": number + 1, "Last": self.last}
        links = (
            tag("a", title, href=url.here(**{self.parameter: str(target)}), kind="" if to_top else "stay")
            if 1 <= target <= self.last and target != number
            else tag("s", title)
            for title, target in targets.items()
        )
        count = f"{self.shown.start + 1:,} to {self.shown.stop:,} of {self.total:,} {noun}"
        return tag("div", tag("span", count), *links, kind="pager")
