"""Many trainings, over specs, settings, constants and seeds, and the tables that compare them."""
