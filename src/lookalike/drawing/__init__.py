"""Pictures that Lookalike draws."""
