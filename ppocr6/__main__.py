from ppocr6.cli import main

main(prog_name="ppocr6")
