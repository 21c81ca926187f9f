Global:
  model_name: PP-OCRv6_tiny_cls
PostProcess:
  name: ScriptDecode
  scripts:
  - latin
  - vietnamese
  - cyrillic
  - greek
  - han
  - hangul
  - arabic
  - hebrew
  - devanagari
  - thai
  - tamil
  - telugu
  - georgian
  - armenian
PreProcess:
  transform_ops:
  - DecodeImage:
      channel_first: false
      img_mode: BGR
  - RecResizeImg:
      image_shape:
      - 3
      - 32
      - 320
ppocr6:
  format_version: 1
  stretch: 0.8
  tier: tiny
