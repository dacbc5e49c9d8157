"""Settings, slots, runs, workers and the handle on a workspace's stores, which every other layer takes."""
