"""Which nodes make up a graph, and how they are started."""
