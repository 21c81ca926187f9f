"""The cascade's top rung: hard regions go to a vision-language model, on a server."""
