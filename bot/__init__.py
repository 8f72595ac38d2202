"""Antilang: a language model, run backwards."""
