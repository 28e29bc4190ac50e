"""From batches of cells to a study."""
