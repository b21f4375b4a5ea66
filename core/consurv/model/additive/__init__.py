"""The additive part: each column's effect and a few products, under a prior from the data."""
