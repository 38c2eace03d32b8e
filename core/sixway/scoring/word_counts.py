"""The counts behind Score, Lost and Leaked: an output's words against a page's wanted words."""

WORD_COUNTS = ("words_right", "words_returned", "words_wanted")
