"""Charts as Vega-Lite, defined once for the page, the notebook and picture files."""
