Global:
  model_name: PP-OCRv6_tiny_det
PostProcess:
  box_thresh: 0.7
  max_candidates: 3000
  name: DBPostProcess
  thresh: 0.6
  unclip_ratio: 1.2
PreProcess:
  transform_ops:
  - DecodeImage:
      channel_first: false
      img_mode: BGR
  - DetResizeForTest: null
  - NormalizeImage:
      mean:
      - 0.485
      - 0.456
      - 0.406
      order: hwc
      scale: 1./255.
      std:
      - 0.229
      - 0.224
      - 0.225
  - ToCHWImage: null
ppocr6:
  format_version: 1
  tier: tiny
