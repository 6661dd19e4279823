"""A club's secretary at the pages: only what is in sight can be read or pressed."""

import re
from html import unescape

import ipywidgets as w

from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.parts import FileDrop, PagedTable
from ratingkit.workbench.widgets.view import View
from tests.register.keeping import FLAT, INPUTS


def in_sight(widget):
    if widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from in_sight(child)


def of_kind(root, kind):
    return [widget for widget in in_sight(root) if isinstance(widget, kind)]


def named(root, label):
    return [
        widget
        for widget in in_sight(root)
        if (getattr(widget, "description", "") or getattr(widget, "label", "")) == label
    ]


def one(root, label, at=0):
    found = named(root, label)
    assert found, f"no {label!r} in: {text(root)}"
    return found[at]


def press(root, label, at=0):
    [widget for widget in named(root, label) or [one(root, label)] if isinstance(widget, w.Button)][at].click()


def fill(root, label, value, at=0):
    """Type into a box, open a fold, or choose by the words of an option."""
    control = one(root, label, at)
    setattr(control, "label" if isinstance(control, w.Dropdown) else "value", value)


def text(root):
    return " ".join(plain(widget.value) for widget in of_kind(root, w.HTML))


def plain(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def tables(root):
    return [table.page["rows"] for table in of_kind(root, PagedTable)]


def drop(root, *uploads, zone=0):
    """As the browser sends them, so that a fault is shown and not raised."""
    target = of_kind(root, FileDrop)[zone]
    for upload in uploads:
        target._handle_custom_msg({"name": upload.name, "first": True}, [upload.content])
    target._handle_custom_msg({}, [])


def keep(panel, *uploads):
    for upload in uploads:
        drop(panel, upload)
        press(panel, "Keep")


def section(panel, title):
    """One part of the card behind “Files, games, names, registers”."""
    fill(panel, "Files, games, names, registers", True)
    panel.results.contents.tabs.value = title
    return panel.results.contents


def view_of(panel):
    return of_kind(panel.view, View)[0]


def figures(panel):
    """Each player's previous, correction, change and rating, on the first tab."""
    panel.go_to(next(iter(panel.makers)))
    result = view_of(panel).result
    assert result, text(panel)
    columns = result.table[["player", "previous", "correction", "change", "rating"]]
    return {player: tuple(row) for player, *row in columns.itertuples(index=False)}


def ratings(panel):
    return {player: row[-1] for player, row in figures(panel).items()}


def approve(panel, decision="", label="Approve"):
    panel.go_to("3. Approve")
    fill(panel, "Approved by", "Commission")
    fill(panel, "The decision's number", decision)
    press(panel, label)


def download(root, label):
    name, content = one(root, label).make()
    return name, plain(content.decode()) if label == "HTML" else content


def club(workspace, *uploads, name="Club", book=FLAT):
    register = Registers(workspace).start(name)
    register.adopt(book)
    for upload in uploads:
        register.add(upload)
    return register


def rating(workspace, *uploads, **options):
    club(workspace, *uploads, **options)
    return widgets.RateAndReconcile()


def approving(workspace, *uploads, **options):
    club(workspace, *uploads, **options)
    return widgets.ApproveAndReport()


def version(name):
    return Upload(name, (INPUTS / "versions" / name).read_bytes())
