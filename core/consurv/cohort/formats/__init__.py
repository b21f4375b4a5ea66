"""Each kind of file as a grid of cells, and the cells as typed columns."""
