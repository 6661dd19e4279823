"""Writing and verifying approvals, and the dossiers of pins that go into their reports."""
