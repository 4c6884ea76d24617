"""Practice sites, scripted agents, evaluation and the page audit."""
