"""Records to text, Markdown, JSON, CSV, charts, pages and workbooks."""
