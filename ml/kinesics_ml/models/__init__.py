"""Features, networks, decoding, recipes and streaming."""
