"""The one analyser: languages, words, phrases and background frequencies."""
