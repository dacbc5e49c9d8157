"""Signs of automation in what accounts post, and when."""
