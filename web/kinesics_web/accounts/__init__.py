"""People who sign in, and their API tokens."""
