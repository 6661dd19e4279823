"""Questions that a commission asks, each answered by a table, a chart and a sentence."""
