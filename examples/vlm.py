"""Hands a file's hard regions to a vision-language model, and shows what came of each.

ppocr6 serve-vlm --model ibm-granite/granite-docling-258M --port 8001 &
python examples/vlm.py examples/page.jpg http://127.0.0.1:8001/v1
"""

import argparse
import sys

from ppocr6 import OCR, VLM

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="a picture or a PDF")
parser.add_argument("url", help="the base URL of a server with OpenAI's chat protocol")
arguments = parser.parse_args()

# A model on a CPU is slow. An API key, if the server wants one, comes from PPOCR6_VLM_KEY.
with OCR(vlm=VLM(arguments.url, timeout=600)) as ocr:
    document = ocr.read(arguments.file)

print(document.to_markdown())
for page in document.pages:
    for referral in page.vlm.referrals if page.vlm else ():
        what = f"page {page.number}, {referral.kind} ({referral.reason})"
        print(f"{what}: {referral.outcome}", referral.problem or "", file=sys.stderr)
