"""The HTTP servers. `guards` is what they share, `app` reads files and `chat` serves a VLM."""
