"""The concepts of a SKOS thesaurus: reading them, finding them in text, and making topics of them."""
