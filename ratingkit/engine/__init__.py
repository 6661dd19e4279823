"""What every rating system shares: the replay, its journal, the ledger and explanations."""
