"""The elements that hold no state: text, cards, boxes, buttons and links.

The browser draws a box's children again from the first that differs. So whatever comes and goes above a control is
always given, as an empty text or box when it has nothing to show. The style sheet hides those.
"""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

import ipywidgets as w

from ratingkit.text.language import Text
from ratingkit.workbench.widgets.elements import Action, Content, Element, flatten
from ratingkit.workbench.widgets.visit import Visit, in_app

_TAGS = {"headline": "h1", "heading": "h2"}


class Card(NamedTuple):
    """One figure with its name, and a few words under it. `tone` is "good", "bad" or empty."""

    label: Text
    figure: Text
    note: Text = ""
    tone: str = ""


def html(markup: str) -> Element:
    """Return an element that shows markup, in which users' text must already be escaped."""
    return Element(w.HTML, {"value": markup})


def words(text: object, style: str = "plain") -> Element:
    """Return a paragraph. `style` is "headline", "heading", "finding", "plain", "quiet", "asked", "error" and so on."""
    tag = _TAGS.get(style, "div")
    role = {"error": ' role="alert"', "done": ' role="status"'}.get(style, "")
    return html(f'<{tag} class="rk-{style}"{role}>{escape(str(text))}</{tag}>' if text and str(text) else "")


def hint(text: object) -> Element:
    """Return a paragraph in small, grey type."""
    return words(text, "quiet")


def cards(figures: Iterable[Card]) -> Element:
    """Return a row of cards."""
    markup = "".join(
        f'<div class="rk-figure-card"><div>{escape(str(card.label))}</div>{_figure(card)}</div>' for card in figures
    )
    return html(f'<div class="rk-cards">{markup}</div>' if markup else "")


def card_figure(card: Card) -> Element:
    """Return a card's figure and note alone, for a card whose label is a button."""
    return html(_figure(card))


def _figure(card: Card) -> str:
    figure = f'<b class="rk-large rk-{card.tone or "neutral"}">{escape(str(card.figure))}</b>'
    return f'{figure}<div class="rk-quiet">{escape(str(card.note))}</div>'


def box(style: str, *content: Content, key: object = None) -> Element:
    """Return a container with CSS classes. It is a column unless the style sheet says otherwise."""
    return Element(w.Box, style=style, children=list(flatten(content)), key=key)


def column(*content: Content, key: object = None) -> Element:
    """Return elements one under another."""
    return box("column", *content, key=key)


def row(*content: Content) -> Element:
    """Return elements side by side."""
    return box("row", *content)


def form_row(*content: Content) -> Element:
    """Return boxes and buttons side by side. Enter in a box presses the first button."""
    return box("row form", *content)


def item(text: object, *buttons: Content) -> Element:
    """Return a line of a list, with what can be done to it."""
    return box("item", words(text), *buttons, key=str(text))


def titled(title: Text, content: Content) -> Element:
    """Return content under a heading, or an empty column if there is none."""
    parts = list(flatten(content))
    return column([words(title, "heading"), *parts] if parts else None)


def button(label: object, action: Action, style: str = "", *, about: object = None, tooltip: Text = "") -> Element:
    """Return a button. `style` is "main" for a page's next step, or "link" for a minor action.

    `about` is what the action depends on. If that changes under the pointer, the click is not counted.
    """
    traits: dict[str, object] = {"description": str(label), "tooltip": str(tooltip) or None}
    return Element(w.Button, traits, f"button {style}", key=(str(label), about), on_click=action)


def page_link(visit: Visit, page: str, label: Text, style: str = "") -> Element:
    """Return a link to another page on the same club, which looks like a button."""
    classes = " ".join(f"rk-{name}" for name in f"button {style}".split())
    target = "_self" if in_app() else "_blank"  # leaving JupyterLab's page would close every open notebook
    return html(f'<a class="{classes}" href="{escape(visit.address(page))}" target="{target}">{escape(str(label))}</a>')


def scroll_link(label: Text) -> Element:
    """Return a link to whatever follows the panel in its notebook."""
    return html(f'<button class="rk-button rk-link rk-onward">{escape(str(label))} ↓</button>')
