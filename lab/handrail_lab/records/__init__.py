"""The customer records exercise: one state behind a web form and a function API."""
