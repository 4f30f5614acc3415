"""Users' own tasks in plain Python: candidates as dictionaries, gold parts, and a decoder."""
