"""The rows of the paper's Tables 1 and 2, one in each file."""
