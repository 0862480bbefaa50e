"""How the checks compare a student's function with the right answers."""
