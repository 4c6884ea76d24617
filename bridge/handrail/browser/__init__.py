"""The supervised browser: launcher, pipe, gate, gateway and the extension's link."""
