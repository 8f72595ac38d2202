"""Pure functions: a generation in; safe text, a PNG or an export out."""
