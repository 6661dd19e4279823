"""User-facing text: messages in two languages, and the headings of tables."""
