"""Groups of similar texts, one for each text: the core of the default method, and the start of NMF."""
