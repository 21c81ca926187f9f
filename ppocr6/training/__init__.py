"""Training and export. Everything here but `synth` needs torch."""
