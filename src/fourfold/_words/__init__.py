"""Everything that the product says, in Japanese and English: a TOML file, or a folder of them, for each topic."""
