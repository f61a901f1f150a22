"""A solution in the formats that other programs read."""
