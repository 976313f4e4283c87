"""Letters, labels, lexicons and n-grams, and the text files that hold them."""
