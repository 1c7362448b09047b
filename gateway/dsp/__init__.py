"""Signal processing for all calls at once, on arrays with a row for each call."""
