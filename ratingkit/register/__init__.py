"""One body's folder: its results, its rules in force and what it approved. No widgets."""
