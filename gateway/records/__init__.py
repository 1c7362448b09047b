"""What is kept of calls in `data_dir`: records and recordings, until they expire or are erased."""
