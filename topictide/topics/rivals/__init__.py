"""Finding a run's rivals and turns to denial."""
