"""The methods that use a DINOv2 model. PyTorch is imported only when a picture has to be described."""
