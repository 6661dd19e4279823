"""Words for people: messages in two languages, and the headings of tables."""
