"""Text files as people's editors really save them."""

import codecs

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode_saved(data: bytes) -> str:
    """The file's text, with "\\n" line ends and no byte-order mark. Never raises."""
    return tidy_saved(_decode(data))


def tidy_saved(text: str) -> str:
    """Drop byte-order marks and the DOS end-of-file mark, and make every line end "\\n"."""
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:4096]
    if head.count(0) * 8 > len(head):
        return data.decode("utf-16-be" if head[0::2].count(0) > head[1::2].count(0) else "utf-16-le", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_legacy(data.removeprefix(codecs.BOM_UTF8))


def _decode_legacy(data: bytes) -> str:
    """GBK or Windows-1252. An accent before a letter is valid GBK too, but Chinese has two high bytes a character."""
    try:
        chinese = data.decode("gb18030")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
    wide = [char for char in chinese if not char.isascii()]
    common = sum(1 for char in wide if char.encode("gb2312", "ignore"))
    return chinese if common * 5 >= len(wide) * 4 else data.decode("cp1252", "replace")
