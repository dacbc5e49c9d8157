"""Two camps on one subject: cutting a topic between them, testing their authors, and finding turns to denial."""
