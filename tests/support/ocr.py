"""Reads pictures as a person or a model would."""

import io
import os
import subprocess

from PIL import Image

_SCALE = 2


def words_in(image):
    """Each word of a Pillow image, with its middle."""
    image.convert("L").resize((image.width * _SCALE, image.height * _SCALE)).save(large := io.BytesIO(), "PPM")
    command, quiet = ["tesseract", "-", "-", "--psm", "11", "tsv"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    table = subprocess.run(command, input=large.getvalue(), capture_output=True, check=True, env=quiet).stdout
    rows = [line.split("\t") for line in table.decode().splitlines()[1:]]
    boxes = [(row[11], *map(int, row[6:10])) for row in rows if row[11].strip()]
    return [(text, ((x + w / 2) / _SCALE, (y + h / 2) / _SCALE)) for text, x, y, w, h in boxes]


def text_in(data):
    return " ".join(text for text, _ in words_in(Image.open(io.BytesIO(data))))
