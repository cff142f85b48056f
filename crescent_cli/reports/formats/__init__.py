"""A report as text, Markdown, HTML, JSON and CSV."""
