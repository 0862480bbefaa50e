"""Misuses every public callable, in a process with caps on its memory and time.

    PYTHONPATH=tests python -m support.misuse arguments --examples 50 --only Engine

Each call has to give a sound answer or a promised exception, and to hear Ctrl-C if it takes long.
"""
