"""Jobs on labelled pictures: classifying, auditing, evaluating and training."""
