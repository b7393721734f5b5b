"""DINOv2, the model of `dino` and `hybrid`."""
