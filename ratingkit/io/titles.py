"""Read an event's details from the title lines above a crosstable."""

import re
from collections.abc import Sequence
from datetime import date

from ratingkit.history.dates import date_in
from ratingkit.io.time_controls import time_control

_BANNER = re.compile(
    r"(?i)chess-results|swiss-manager|last update|последнее обновление|crosstable|final ranking|starting rank"
    r"|^(итогов\w+|турнирная|стартов\w+|кросс)[ -]?(таблица|положение)$|^таблица( результатов)?$"
    r"|^(итогов|стартов)\w+ .*после \d|утверждаю|согласовано|___"
    r"|^\W*(export|generated|created|printed|downloaded|updated|сформирован|создан|выгружен|экспорт|обновлен)"
)
_CONTROL = re.compile(r"(?i)(?:time control|контроль)[^:]*:(.*\d.*)")


def event_from_titles(titles: Sequence[str]) -> dict[str, str | date | None]:
    """Return the event's name, date and time control, each None if the titles do not give it.

    The first title is the name. The date is the one nearest the table, since a memorial's name contains others.
    """
    titles = [title for title in titles if title and not _BANNER.search(title)]
    controls = (time_control(match[1].strip(), "either") for title in titles if (match := _CONTROL.match(title)))
    # Two years in brackets, decades apart, are somebody's birth and death.
    dated = (re.sub(r"\(.*19\d\d.*\d{4}.*\)", "", title) for title in reversed(titles))
    return {
        "event": next(iter(titles), None),
        "date": next(filter(None, map(date_in, dated)), None),
        "time_control": next(controls, None),
    }
