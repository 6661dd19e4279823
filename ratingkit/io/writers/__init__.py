"""Writers that save histories and tables as files."""
