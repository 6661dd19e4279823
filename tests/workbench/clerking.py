"""A club's secretary at the pages: only what is in sight can be read or pressed."""

import re
from html import unescape

import ipywidgets as w

from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import Download, FileDrop, PagedTable
from ratingkit.workbench.widgets.visit import visit_to
from tests.register.keeping import FLAT, INPUTS


def new_tab():
    """Panels that are made from now on are in another tab, which opens on the club that was chosen last."""
    visit_to.cache_clear()


def in_sight(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from in_sight(child)


def of_kind(panel, kind):
    """The panel's widgets of a kind, once its slow work is done."""
    panel.view  # noqa: B018
    return [widget for widget in in_sight(panel) if isinstance(widget, kind)]


def boxes(panel, style):
    """The panel's containers of one style, such as "card" or "check"."""
    return [widget for widget in of_kind(panel, w.Box) if f"rk-{style}" in widget._dom_classes]


def inside(container, kind):
    return [widget for widget in in_sight(container) if isinstance(widget, kind)]


def texts_in(container):
    return [plain(widget.value) for widget in inside(container, w.HTML) if plain(widget.value)]


def named(panel, label, kind=w.Widget):
    return [
        widget
        for widget in of_kind(panel, kind)
        if label == (widget.label if isinstance(widget, Download | FileDrop) else getattr(widget, "description", ""))
    ]


def one(panel, label, at=0, kind=w.Widget):
    found = named(panel, label, kind)
    assert found, f"no {label!r} in: {text(panel)}"
    return found[at]


def press(panel, label, at=0):
    one(panel, label, at, w.Button).click()


def unfold(panel, label, at=0):
    one(panel, label, at, w.ToggleButton).value = True


def box(panel, label, at=0):
    """A box to type in. That of a slider has the slider's label."""
    return one(panel, label, at, w.Text | w.Textarea)


def fill(panel, label, value, at=0):
    """Type into a box and pause, tick a box, or choose by the words of an option."""
    control = one(panel, label, at, w.Text | w.Textarea | w.Checkbox | w.Dropdown | w.ToggleButtons)
    if isinstance(control, w.Dropdown | w.ToggleButtons):
        control.label = value
    else:
        control.value = value if isinstance(control, w.Checkbox) else str(value)
        panel.redraw()


def slide(panel, label, value, at=0):
    one(panel, label, at, w.FloatSlider).value = value


def go_to(panel, title):
    """Press a tab, a card or one of a row of buttons that has no label, and give the result that is then shown."""
    cards = [card for row in boxes(panel, "card-tabs") for card in inside(row, w.Button) if card.description == title]
    rows = [row for row in of_kind(panel, w.ToggleButtons) if title in dict(row.options)]
    assert cards or rows, f"no tab {title!r} in: {text(panel)}"
    if cards:
        cards[0].click()
    else:
        rows[0].label = title
    return panel.view.result


def come_back(panel):
    """Return to the page from another tab or window."""
    panel.browser._handle_custom_msg({}, [])


def text(panel):
    return " ".join(filter(None, (plain(widget.value) for widget in of_kind(panel, w.HTML))))


def styled(panel, style):
    """The texts of one style, such as "headline", "error", "asked" or "done"."""
    return [plain(widget.value) for widget in of_kind(panel, w.HTML) if f'class="rk-{style}"' in widget.value]


def plain(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def tables(panel):
    return [table.page["rows"] for table in of_kind(panel, PagedTable)]


def pick(panel, row, table=0):
    """Click a row of a table."""
    of_kind(panel, PagedTable)[table]._handle_custom_msg(row, [])


def paste(panel, cells, grid=0, at=0, place=0):
    of_kind(panel, Grid)[grid]._handle_custom_msg({"text": cells, "at": at, "place": place}, [])


def drop(panel, *uploads, zone=0):
    """As the browser sends them, so that a fault is shown and not raised."""
    target = of_kind(panel, FileDrop)[zone]
    for upload in uploads:
        target._handle_custom_msg({"name": upload.name, "first": True}, [upload.content])
    target._handle_custom_msg({}, [])


def accepting(panel):
    """The button that keeps the file that is looked at, if there is one."""
    return [button for button in of_kind(panel, w.Button) if button.description.startswith(("Yes, ", "Да, "))]


def accept(panel):
    assert accepting(panel), text(panel)
    accepting(panel)[0].click()


def keep(panel, *uploads):
    for upload in uploads:
        drop(panel, upload)
        accept(panel)


def saved_file(panel, label, at=0):
    """The name and the bytes that a download's button sends. The name is empty if it failed."""
    button, sent = one(panel, label, at, Download), []
    button.send = lambda name, buffers: sent.append((name, buffers[0]))
    button._handle_custom_msg("make", [])
    return sent[0]


def download(panel, label, at=0):
    name, content = saved_file(panel, label, at)
    return name, plain(content.decode()) if label == "HTML" else content


def figures(panel):
    """Each player's previous, correction, change and rating, on the first tab."""
    result = go_to(panel, next(iter(panel.tabs())))
    assert result, text(panel)
    table = result.table.rename(columns={"start": "previous"})
    columns = table.reindex(columns=["player", "previous", "correction", "change", "rating"], fill_value=0)
    return {player: tuple(row) for player, *row in columns.itertuples(index=False)}


def ratings(panel):
    return {player: row[-1] for player, row in figures(panel).items()}


def approve(panel, decision="", label="Approve"):
    go_to(panel, "3. Approve")
    fill(panel, "Approved by", "Commission")
    fill(panel, "Decision no.", decision)
    press(panel, label)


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
