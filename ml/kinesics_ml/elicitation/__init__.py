"""Agreement, codebooks, code suggestions and the choice of a gesture set."""
