"""The six PP-OCRv6 networks in torch, their folding, and the files that hold their weights."""
