"""Pictures of runs. Matplotlib loads with the modules here, so import them only to draw."""
