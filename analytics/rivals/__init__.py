"""Two sides of one subject: cutting a topic between them, their shared words, and turns to denial."""
