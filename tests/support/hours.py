"""Opening hours for tests that run on the real calendar."""

ALWAYS_CLOSED = {"weekly": {"monday": "08:00-17:00"}, "dates": ["01-01 to 12-31"]}
