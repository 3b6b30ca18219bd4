"""Events on recordings, and the workspace where people make them."""
