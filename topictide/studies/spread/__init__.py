"""Finding bursts, and fitting, comparing and forecasting their epidemics."""
