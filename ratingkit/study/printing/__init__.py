"""Drawing a plotly chart for print with matplotlib, from the same traces."""
