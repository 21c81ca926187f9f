"""Reading lines of text."""
