"""The extension's link, its loading and its pairing."""
