"""The speed of a time control, in the form in which a history stores it: `90+30`."""

import math
import re


def control_minutes(control: str) -> float:
    """Return FIDE's measure of a stored time control: the minutes for 60 moves. NaN if it cannot be parsed."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)?)(?: min)?\+(\d+(?:\.\d+)?)", control)
    return float(parts[1]) + float(parts[2]) if parts else math.nan


def speed_of(control: str) -> str:
    """Classify a time control as "blitz", "rapid" or "standard". Return "" if it cannot be parsed."""
    minutes = control_minutes(control)
    return "" if math.isnan(minutes) else "blitz" if minutes <= 10 else "rapid" if minutes < 60 else "standard"
