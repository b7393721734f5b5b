"""Which files of some folders other folders hold: files of every kind, indexed or not."""
