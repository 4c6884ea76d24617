"""The supervised browser. The files here assemble its four parts."""
