"""Moving spare files away, and back."""
