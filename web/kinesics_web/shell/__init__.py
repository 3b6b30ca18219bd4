"""What every app stands on: page frames, API conventions, sockets and files."""
