"""`gateway dial`: calls a list of people through a running gateway's HTTP API."""
