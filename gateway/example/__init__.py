"""The examples: booking an installation, and a dental practice's reception."""
