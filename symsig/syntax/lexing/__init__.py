"""Text to tokens: Unicode and LaTeX made plain, brackets paired, and names marked by their role."""
