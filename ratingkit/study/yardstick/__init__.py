"""The statistical model behind `benchmark`: its filter, the fitting of its constants, and its ranges of rank."""
