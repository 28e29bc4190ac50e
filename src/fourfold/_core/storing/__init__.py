"""`.fourfold` files."""

SAVED = ".fourfold"
