"""Events, and the files that hold them."""
