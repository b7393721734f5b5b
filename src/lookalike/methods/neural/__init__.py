"""The methods that need a neural model, which ONNX Runtime runs. Nothing here imports that until a model is used."""
