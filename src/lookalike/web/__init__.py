"""The web page and its JSON API: parse, call the library, present."""
