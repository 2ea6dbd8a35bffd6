"""The arrays that `phrases` shares with its kernel."""

MOST_WORDS = 5

# A word is two int64s and then float32s: its role, and its facts. The first two are the polynomial hash of its
# characters and the base to the power of their number, so that a string has one key however it was cut.
BARRIER, NOT_LAST, ANYWHERE = 0, 1, 2
FACT_COUNT = 11
ROLE, FIRST_FACT, WORD_WIDTH = 4, 5, 5 + FACT_COUNT

# Nine about the phrase's use in the text, then the facts of its first word and of its last, and their sum over all.
USE_COUNT = 9
FEATURE_COUNT = USE_COUNT + 3 * FACT_COUNT
UNITS = 8  # Of the scorer's hidden layer.
# The scorer learns from short texts, so its inputs are kept to the range that it knows.
MOST_COUNTED, FARTHEST = 8, 100

FULL_WEIGHT = 1 << 30
