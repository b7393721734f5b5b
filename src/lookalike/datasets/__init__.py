"""Jobs on a folder of pictures that need no index: training and evaluating."""
