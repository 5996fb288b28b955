"""Tables and figures written out as LaTeX, Markdown, images and PDF."""
