"""Questions put to the stored tweets and runs. Each returns a result, and draws nothing."""
