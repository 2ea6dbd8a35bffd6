"""Read files, and write their words, a batch at a time with no Python object for each word."""
