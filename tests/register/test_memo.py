"""What is read once for a drawing is never behind the page's own changes, nor kept for the next drawing."""

import ratingkit as rk
from ratingkit.register.memo import memoizing
from tests.register.keeping import APRIL, MARCH


def test_another_pages_change_shows_in_the_next_drawing_and_not_halfway_through_one(tmp_path):
    register = rk.Register(tmp_path)
    state = tmp_path / "_register/register.json"
    empty = state.read_bytes()
    register.add(MARCH)
    with memoizing():
        assert len(register.files) == 1
        state.write_bytes(empty)
        assert len(register.files) == 1
    with memoizing():
        assert register.files == []


def test_a_change_made_while_drawing_shows_at_once(tmp_path):
    register = rk.Register(tmp_path)
    with memoizing():
        assert (len(register.history.games), register.chain.approvals) == (0, [])
        register.add(MARCH)
        register.adopt(register.rules.amend(k=33))
        register.approve("Commission")
        assert len(register.history.games) == MARCH.content.strip().count(b"\n")
        assert register.rules["k"] == 33
        assert len(register.chain.approvals) == 1


def test_looking_at_a_file_while_drawing_does_not_add_it(tmp_path):
    register = rk.Register(tmp_path)
    register.add(MARCH)
    with memoizing():
        register.look(APRIL)
        assert [file.name for file in register.files] == ["march.csv"]
