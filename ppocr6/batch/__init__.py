"""Many files to many outputs: what `ppocr6 read` does alike on one machine and on a cluster."""
