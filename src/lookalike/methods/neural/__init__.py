"""The methods that use a neural model. PyTorch is imported only when a picture has to be described."""
