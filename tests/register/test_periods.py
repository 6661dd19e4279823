"""The events that may not be over by a list's day."""

import pytest

from tests.register.keeping import FLAT, file


@pytest.mark.parametrize(("last_day", "latest"), [("2026-03-31", ["Open"]), ("2026-04-01", ["Cup", "Open"])])
def test_an_event_that_ended_by_the_approved_day_is_not_asked_about_again(empty, last_day, latest):
    empty.adopt(FLAT.amend(period="event"))
    empty.add(file("games.csv", "2026-03-10,Blitz,A,B,1-0", f"{last_day},Cup,C,D,1-0", "2026-04-05,Open,A,C,1-0"))
    empty.approve("Commission", "2026-03-31", unfinished=[])
    assert empty.latest_events() == latest
