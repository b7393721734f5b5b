"""From any colour space, depth and transparency to 8-bit sRGB."""
