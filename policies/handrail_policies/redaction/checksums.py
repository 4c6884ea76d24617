"""Check digits, which tell an identifier from any other number."""

import re

_WHOLE_CARD = re.compile(r"3[47]\d{13}|3[0689]\d{12}|[2-6]\d{15}|[456]\d{18}", re.ASCII)


def luhn(digits: str) -> bool:
    doubled = (2 * int(digit) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(n - 9 if n > 9 else n for n in doubled)) % 10 == 0


def is_whole_card(digits: str) -> bool:
    """Stricter than Luhn alone, which one in ten half-typed numbers passes."""
    return bool(_WHOLE_CARD.fullmatch(digits)) and luhn(digits)


def is_iban(compact: str) -> bool:
    turned = compact[4:] + compact[:4]
    return 15 <= len(compact) <= 34 and int("".join(str(int(char, 36)) for char in turned)) % 97 == 1


def is_chinese_id(compact: str) -> bool:
    """ISO 7064 mod 11-2."""
    values = [10 if char in "xX" else int(char) for char in compact]
    return sum(value * pow(2, power, 11) for power, value in enumerate(reversed(values))) % 11 == 1


def is_spanish_id(compact: str) -> bool:
    number = int(compact[:-1].translate(str.maketrans("XYZ", "012")))
    return "TRWAGMYFPDXBNJZSQVHLCKE"[number % 23] == compact[-1]
