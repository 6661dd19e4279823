"""A register: the folder with one rating body's results, rules in force and approvals. It uses no widgets."""
