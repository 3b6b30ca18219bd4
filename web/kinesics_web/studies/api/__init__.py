"""The researcher's side of the API. The participant's side is in `public`."""
