"""Everything that the product says, in Japanese and English: one TOML file a topic."""
