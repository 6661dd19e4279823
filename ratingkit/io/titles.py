"""What the lines above a crosstable say of its event."""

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


def event_of(titles: Sequence[str]) -> dict[str, str | date | None]:
    """The first title names the event. The date is the one nearest the table, since a memorial's name has others."""
    titles = [title for title in titles if title and not _BANNER.search(title)]
    controls = (time_control(found[1].strip(), "either") for title in titles if (found := _CONTROL.match(title)))
    # Two dates decades apart are somebody's life.
    dated = (re.sub(r"\(.*19\d\d.*\d{4}.*\)", "", title) for title in reversed(titles))
    return {
        "event": next(iter(titles), None),
        "date": next(filter(None, map(date_in, dated)), None),
        "time_control": next(controls, None),
    }
