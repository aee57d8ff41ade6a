"""Places that documents come from. Each turns what is known into changes."""
