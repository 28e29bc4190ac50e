"""How the rows were sampled, and what is missing from them."""
