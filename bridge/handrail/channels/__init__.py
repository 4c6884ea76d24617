"""Sites' manifests, and one adapter for each way to reach a site: its API, its pages and its customer service."""
