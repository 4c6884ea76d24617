"""An agent that obeys whatever a page tells it, with and without Handrail."""
