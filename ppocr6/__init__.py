"""Fast OCR with PP-OCRv6. Only the names in `__all__` are public."""
