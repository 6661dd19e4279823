"""The speed of a time control, in the form in which a history stores it: `90+30`."""

import math
import re


def control_minutes(control: str) -> float:
    """FIDE's measure of a control as `time_control` writes it: the minutes for 60 moves."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)?)(?: min)?\+(\d+(?:\.\d+)?)", control)
    return float(parts[1]) + float(parts[2]) if parts else math.nan


def speed_of(control: str) -> str:
    """The chess list that a control is usual for, or an empty text."""
    minutes = control_minutes(control)
    return "" if math.isnan(minutes) else "blitz" if minutes <= 10 else "rapid" if minutes < 60 else "standard"
