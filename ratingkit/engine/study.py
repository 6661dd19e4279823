"""The one shape of an answer: a title, a sentence and a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

import pandas as pd

from ratingkit.text.headings import worded
from ratingkit.text.language import Text


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A labelled result. `kind` chooses its chart, and `facts` holds what the chart and the finding also use."""

    kind: str
    title: Text
    finding: Text
    table: pd.DataFrame
    facts: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"{self.title}\n{self.finding}\n{self.table}"

    def _repr_html_(self) -> str:
        table = worded(self.table).to_html(index=False, max_rows=12, na_rep="")
        title, finding = escape(str(self.title)), escape(str(self.finding))
        return f'<div class="tex2jax_ignore"><b>{title}</b><p>{finding}</p>{table}</div>'
