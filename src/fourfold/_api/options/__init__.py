"""The groups of options that several calls share."""
