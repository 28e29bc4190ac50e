"""Files, frames and labels to summaries."""
