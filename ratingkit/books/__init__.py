"""A folder for each rating system. A book that is only values stands beside them as one TOML file."""
