"""From the text of a script to the kernel's terms. This is trusted to say what a statement means."""
