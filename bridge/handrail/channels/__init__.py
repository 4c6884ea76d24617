"""Sites' manifests, and one adapter for each channel."""
