"""SigLIP (Zhai et al., 2023), which puts words and pictures in one space."""
