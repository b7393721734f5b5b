"""The default method: macro and micro words, sampled everywhere at three sizes."""
