"""Reports: a format-neutral document model, the code that composes each report, and a writer for each format."""
