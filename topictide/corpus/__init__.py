"""All that changes the stored tweets: ingest, rebuild, erase, check and copy."""
