"""From stored tweets to topics, transitions, lineages and stories."""
