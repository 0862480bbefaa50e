"""Running students' code, each submission in a process of its own."""
