"""Building HTML in which text stays text."""

from html import escape


class Html(str):
    """Markup. Any other string is escaped on its way into an element."""


def tag(name: str, /, *children: str, **attributes: object) -> Html:
    """An element. `class_` gives `class`, and an attribute that is None is left out."""
    listed = "".join(
        f' {key.rstrip("_")}="{escape(str(value))}"' for key, value in attributes.items() if value is not None
    )
    if name in ("img", "meta"):
        return Html(f"<{name}{listed}>")
    return Html(f"<{name}{listed}>{join(*children)}</{name}>")


def join(*parts: str) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def table(head: list[Html], rows: list[Html], foot: Html | None = None, kind: str | None = None) -> Html:
    parts = tag("thead", *head), tag("tbody", *rows), tag("tfoot", foot) if foot else ""
    return tag("div", tag("table", *parts, class_=kind), class_="scroll", tabindex=0)


def note(*parts: str) -> Html:
    return tag("p", *parts, class_="note")
