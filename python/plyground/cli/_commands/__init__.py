"""A module for each subcommand: its docstring is the help, and it has `add_arguments` and `run`.

All are imported at every start, so each imports what is heavy inside `run`.
"""
