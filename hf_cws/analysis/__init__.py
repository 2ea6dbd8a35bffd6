"""What is built on segmented text: stop words, keywords and new words. None of it needs torch."""
