"""Read files, and write their words, a batch at a time with no Python object for each word."""

import os

# Only commands use this package, and pyarrow reads this as it is imported. Its own pool holds on to 50 MB more.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
