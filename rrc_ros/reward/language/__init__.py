"""English sentences, read as wishes about features."""
