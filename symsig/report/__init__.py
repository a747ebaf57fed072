"""Results as text, JSON, CSV, Markdown, LaTeX and HTML. There is no mathematics here.

A result describes itself once, as a `document.Report`, and gets every format from that.
"""
