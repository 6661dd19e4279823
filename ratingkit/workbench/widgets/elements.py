"""Descriptions of widgets, and the renderer that keeps real widgets in step with them.

A panel describes all of itself anew after every change. The renderer updates the widgets that it already has, so the
browser is sent only what differs, and the cursor stays where it was.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import TypeAlias

import ipywidgets as w

Action = Callable[[], object]
"""What a click or a change does. If it returns a `Message`, the page shows that."""
Handler = Callable[..., object]
_CLOSING_DELAY = 500
"""A widget is closed only after this many others have left the page, since the browser may still be drawing it."""


@dataclass(eq=False)
class Element:
    """A description of one widget.

    Attributes:
        kind: The widget's class, or a finished widget to show as it is.
        traits: The values of its traits.
        style: Its CSS classes, without their prefix. The first says what it is, and any others what state it is in.
        children: What a box holds.
        key: Tells it from its siblings. An element with another key gets another widget.
        on_click: Called when a button is pressed.
        on_change: Called with the new value.
        on_message: Called with the widget, and with the content and buffers of a message from the browser.
        redraws: Whether the page is drawn again after a handler.
    """

    kind: "type[w.Widget] | w.Widget"
    traits: dict[str, object] = field(default_factory=dict)
    style: str = ""
    _: KW_ONLY
    children: "Sequence[Element] | None" = None
    key: object = None
    on_click: Action | None = None
    on_change: Handler | None = None
    on_message: Handler | None = None
    redraws: bool = True

    @property
    def identity(self) -> object:
        """What must be equal for two elements to share a widget."""
        return self.kind, self.style.partition(" ")[0], self.key


Content: TypeAlias = "Element | Iterable[Content] | None"
"""An element, nothing, or any nesting of those."""


def flatten(content: Content) -> Iterator[Element]:
    """Yield the elements of some content in order."""
    if isinstance(content, Element):
        yield content
    elif content is not None:
        for part in content:
            yield from flatten(part)


@dataclass(eq=False)
class _Node:
    """A widget with the element that it shows, which is None once it has left the page."""

    widget: w.Widget
    element: Element | None
    children: "list[_Node]"


class Renderer:
    """Makes, updates and closes the widgets of one panel. `dispatch` runs a handler, and is told whether to redraw."""

    def __init__(self, dispatch: Callable[[Action, bool], None]) -> None:
        self._dispatch = dispatch
        self._nodes: list[_Node] = []
        self._leaving: deque[w.Widget] = deque()
        self._shared = cache(lambda kind: kind())

    def render(self, content: Content) -> list[w.Widget]:
        """Return widgets that show this content."""
        self._nodes = self._match(self._nodes, list(flatten(content)))
        while len(self._leaving) > _CLOSING_DELAY:
            self._leaving.popleft().close()
        return [node.widget for node in self._nodes]

    def _match(self, nodes: Sequence[_Node], elements: Sequence[Element]) -> list[_Node]:
        """Return a node for each element, reusing the first of `nodes` that has its identity."""
        unused = list(nodes)
        matched = []
        for element in elements:
            node = next((node for node in unused if node.element and node.element.identity == element.identity), None)
            if node:
                unused.remove(node)
                self._update(node, element)
            matched.append(node or self._create(element))
        for node in unused:
            self._retire(node)
        return matched

    def _update(self, node: _Node, element: Element) -> None:
        node.element = element
        node.children = self._match(node.children, element.children or ())
        with node.widget.hold_sync():
            for name, value in _traits(element, node.children).items():
                setattr(node.widget, name, value)

    def _create(self, element: Element) -> _Node:
        children = self._match((), element.children or ())
        widget = element.kind
        if isinstance(widget, type):
            # Looks come from the style sheet. Sharing these spares the browser two models for each widget.
            shared = {name: getattr(widget, name).klass for name in ("layout", "style") if hasattr(widget, name)}
            widget = widget(**_traits(element, children), **{name: self._shared(kind) for name, kind in shared.items()})
        node = _Node(widget, element, children)
        if element.on_click:
            node.widget.on_click(lambda _: self._handle(node, "on_click"))
        if element.on_change:
            node.widget.observe(lambda change: self._handle(node, "on_change", change["new"]), "value")
        if element.on_message:
            node.widget.on_msg(lambda *message: self._handle(node, "on_message", *message))
        return node

    def _handle(self, node: _Node, event: str, *arguments: object) -> None:
        if element := node.element:
            self._dispatch(lambda: getattr(element, event)(*arguments), element.redraws)

    def _retire(self, node: _Node) -> None:
        if node.element and node.widget is not node.element.kind:
            self._leaving.append(node.widget)
        node.element = None
        for child in node.children:
            self._retire(child)


def _traits(element: Element, children: Sequence[_Node]) -> dict[str, object]:
    """Return the values of a widget's traits, with its classes and its children."""
    traits = dict(element.traits)
    if element.style:
        traits["_dom_classes"] = tuple(f"rk-{name}" for name in element.style.split())
    if element.children is not None:
        traits["children"] = tuple(child.widget for child in children)
    return traits
