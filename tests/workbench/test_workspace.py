"""The workspace gets its notebooks, menu and launcher without harm to anything of the user's."""

import json
import shutil

import nbformat
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.storage import shipped_folder
from ratingkit.workbench import workspace as module
from ratingkit.workbench.workspace import Workspace
from tests.workbench.clerking import text


@pytest.fixture
def upgrade(tmp_path_factory, monkeypatch):
    """Ships a newer League notebook."""
    folder = shutil.copytree(shipped_folder("notebooks"), tmp_path_factory.mktemp("shipped_folder") / "notebooks")
    monkeypatch.setattr(module, "shipped_folder", lambda _: folder)
    return lambda source: add_cell(folder / "League.ipynb", source)


def add_cell(path, source):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def last_cells(folder):
    return {path.stem: nbformat.read(path, 4).cells[-1].source for path in folder.glob("League*")}


def test_a_changed_notebook_is_kept_and_a_newer_one_is_put_beside_it(workspace, upgrade):
    install_notebooks = Workspace(workspace).install_notebooks
    install_notebooks("en")
    upgrade("second")
    assert install_notebooks("en") == [] and last_cells(workspace) == {"League": "second"}
    add_cell(workspace / "League.ipynb", "mine")
    assert install_notebooks("en") == [] and last_cells(workspace) == {"League": "mine"}
    for version in ("third", "fourth"):
        upgrade(version)
        assert install_notebooks("en") == ["League (new).ipynb"] and install_notebooks("en") == []
        assert last_cells(workspace) == {"League": "mine", "League (new)": version}
    add_cell(workspace / "League (new).ipynb", "mine too")
    upgrade("fifth")
    assert install_notebooks("en") == ["League (new 2).ipynb"]
    assert last_cells(workspace) == {"League": "mine", "League (new)": "mine too", "League (new 2)": "fifth"}
    (workspace / "League (new 2).ipynb").unlink()
    assert install_notebooks("en") == []
    (workspace / "League.ipynb").unlink()
    assert install_notebooks("en") == [] and last_cells(workspace) == {"League": "fifth", "League (new)": "mine too"}


def test_a_file_of_the_users_that_has_a_notebooks_name_is_kept(workspace):
    (workspace / "League.ipynb").write_text("not ours")
    assert Workspace(workspace).install_notebooks("en") == ["League (new).ipynb"]
    assert (workspace / "League.ipynb").read_text() == "not ours"


def test_another_language_replaces_a_notebook_that_was_only_run(workspace):
    Workspace(workspace).install_notebooks("en")
    run = nbformat.read(workspace / "Capital.ipynb", 4)
    last_code = max(at for at, cell in enumerate(run.cells) if cell.cell_type == "code")
    run.cells[last_code].execution_count = 3
    nbformat.write(run, workspace / "Capital.ipynb")
    assert Workspace(workspace).install_notebooks("ru") == []
    translated = nbformat.read(workspace / "Capital.ipynb", 4)
    assert translated.cells[1].source.startswith("# Капитал")
    assert translated.cells[last_code].source == run.cells[last_code].source


def test_the_menu_has_the_sections_and_the_pages_of_its_own(workspace):
    Workspace(workspace).install_notebooks("en")
    sections, pages = nbformat.read(workspace / "Exercises.ipynb", 4).cells[0].source.splitlines()
    assert sections.strip().split(" · ") == [
        "[Our list](Start.ipynb)",
        "[Study a change](Is%20our%20rating%20healthy.ipynb)",
        "**Teach**",
        "[Rule books](FIDE%20and%20FShR.ipynb)",
    ]
    assert pages.split(" · ") == [
        "[How Elo works](How%20Elo%20works.ipynb)",
        "[Class tournament](Class%20tournament.ipynb)",
        "**Exercises**",
    ]
    assert "[Try a reform](Try%20a%20reform.ipynb)" in nbformat.read(workspace / "Choose K.ipynb", 4).cells[0].source


@pytest.mark.parametrize("settings", [{"results": 5}, {"language": ["ru"]}, {"tournament": {}}, [1]])
def test_settings_of_a_wrong_type_get_a_message(workspace, settings):
    (workspace / "settings.json").write_text(json.dumps(settings))
    with pytest.raises(rk.InputError, match=r"settings\.json.*Correct it"):
        _ = Workspace(workspace).settings
    for panel in (widgets.ClassTournament(), widgets.explore(lambda history: history.games)):
        assert "Correct it" in text(panel)


def test_the_launcher_is_written_only_when_it_is_missing_or_outdated(workspace, monkeypatch):
    Workspace(workspace).install_launcher()
    (launcher,) = workspace.glob("Open ratingkit.*")
    written = launcher.stat()
    Workspace(workspace).install_launcher()
    assert (launcher.stat().st_ino, launcher.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    monkeypatch.setattr("sys.executable", "moved-python")
    Workspace(workspace).install_launcher()
    assert "moved-python" in launcher.read_text("utf-8")
    launcher.write_text("mine")
    Workspace(workspace).install_launcher()
    assert launcher.read_text() == "mine"


def test_a_launcher_that_cannot_be_written_is_only_mentioned(workspace, caplog):
    for ending in ("bat", "command", "sh"):
        (workspace / f"Open ratingkit.{ending}").mkdir()
    Workspace(workspace).install_launcher()
    assert "could not be written" in caplog.text
