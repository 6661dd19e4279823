"""What is signed and sent: dossiers, approvals and reports."""
