"""Names and addresses in Chinese and Japanese text, which has no spaces or capitals to show them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from handrail_policies.redaction.cues import Cues
from handrail_policies.redaction.findings import Finding
from handrail_policies.redaction.words import HAN, any_of, phrases, word_list

_REACH = 24

_COUNT = r"[0-9一二三四五六七八九十百零甲乙丙A-Za-z-]{1,8}"
_DOOR = (
    rf"(?: ?{_COUNT} ?(?:号楼|號樓|号院|单元|單元|丁目|番地|[号號栋棟幢座楼樓层層室房户弄巷段期区组番])|之\d{{1,3}})"
)
_ESTATE = "小区|小區|花园|花園|大厦|大廈|大楼|大樓|公寓|广场|中心|家园|新村|社区|苑"
_SURE_PART = re.compile(
    rf"(?:[路街道巷弄村里]|胡同)[东西南北中]? ?(?:{_COUNT}[段巷弄] ?){{0,3}}{_COUNT} ?[号號](?![线線])"
    rf"|(?:{_ESTATE}) ?(?:{_COUNT}[期区])?{_COUNT} ?(?:号楼|单元|[栋棟幢座室])"
    rf"|{_COUNT}丁目[0-9-]{{0,10}}|〒 ?\d{{3}}-?\d{{4}}"
    rf"|[区市町村][{HAN}のヶケ]{{1,6}}\d{{1,2}}-\d{{1,2}}-\d{{1,3}}(?!\d)"
)
_TAIL = re.compile(
    rf"(?:{_DOOR}|[{HAN}A-Za-z]{{1,8}}?(?:{_ESTATE})|[{HAN}A-Z]{{2,10}}?(?={_DOOR})){{0,10}}"
    rf"(?:-?\d{{1,4}}(?![\d.]))?"
)
_HEAD_BACKWARDS = re.compile(rf"(?:(?![在到至为為是址于於往住的了给从去寄送])[{HAN}]| (?=[省市区區县縣])){{0,40}}")
_AFTER_CUE = re.compile(
    rf"[是为為在]?[:： ]{{0,3}}((?:[{HAN}A-Za-z0-9#-]| (?=[{HAN}]{{1,6}}[市区區县縣路街])){{5,60}})"
)
_PLACE_MARK = re.compile(
    rf"(?<=[{HAN}])(?:[省市区區县縣镇鎮乡鄉村路街巷弄県町]|大道|胡同|{_ESTATE})|(?<=\d)[号號栋棟楼樓室]"
)
_LABELLED_NAME = re.compile(
    rf"(?:姓名|氏名|お名前)[:：] ?(?![请請必不])([{HAN}]{{2,4}}(?:·[{HAN}]{{1,6}})?)(?![:：{HAN}])"
)
_HAN = re.compile(f"[{HAN}]")
# Never the last character of a name, but often the next one after it.
_PARTICLES = frozenset("的了是在和与與及或把被给給说說将將已也都就会要请請让到从住手电電身账帐银地邮联打查先女同收名，")


def find_chinese_addresses(text: str, cues: Cues) -> Iterator[Finding]:
    reached = 0
    for match in _SURE_PART.finditer(text):
        if match.end() <= reached:
            continue
        head = _HEAD_BACKWARDS.match(text[max(0, match.start() - 40) : match.start()][::-1])
        tail = _TAIL.match(text, match.end())
        assert head and tail, "both may be empty"
        if head.end() or len(match[0]) > 6:
            reached = tail.end()
            yield Finding(match.start() - head.end(), reached)
    for cue in cues.all:
        if cue.kind == "address" and (written := _AFTER_CUE.match(text, cue.end)):
            marks = list(_PLACE_MARK.finditer(text, *written.span(1)))
            if len(marks) >= 2 and (tail := _TAIL.match(text, marks[-1].end())):
                yield Finding(written.start(1), tail.end())


@cache
def _surname() -> re.Pattern[str]:
    return re.compile(any_of(word_list("chinese_surnames") | word_list("chinese_rare_surnames")))


@cache
def _context(table: str) -> re.Pattern[str]:
    words = any_of(phrases("names", f"chinese_{table}"))
    return re.compile(rf"{words}(?:[是为為叫]|[:：，, ]{{0,3}})\Z" if table.startswith("before") else words)


def find_chinese_names(text: str, others: list[Finding]) -> Iterator[Finding]:
    """`others` is what has been found so far: beside a phone or ID number, a likely name is one."""
    yield from (Finding(*match.span(1)) for match in _LABELLED_NAME.finditer(text))
    ends = [other.end for other in others]
    reached = 0
    for surname in _surname().finditer(text):
        start = surname.start()
        index = bisect_left(ends, start + 1)
        if start < reached or (index < len(others) and others[index].start <= start):
            continue
        near = any(
            other.start - _REACH <= start <= other.end + _REACH for other in others[max(0, index - 1) : index + 1]
        )
        if end := _end_of_name(text, surname, near):
            reached = end
            yield Finding(start, end)


def _end_of_name(text: str, surname: re.Match[str], near: bool) -> int | None:
    start, after = surname.span()
    given = word_list("chinese_given")
    room = 0
    while room < 2 and _HAN.match(text, after + room):
        room += 1
    likely = next((count for count in range(room) if text[after + count] not in given), room)
    is_word = text[start : start + 2] in word_list("chinese_words")
    if _context("before").search(text, max(0, start - 9), start) and room and not (is_word and likely < 2):
        if _context("titles").match(text, after):
            return after
        stops = text[after + 1 : after + 2] in _PARTICLES or (likely == 1 and _HAN.match(text, after + 2))
        return None if text[after] in _PARTICLES and not likely else after + (1 if stops and likely < 2 else room)
    if text[max(0, start - 1) : start + 1] in word_list("chinese_words") or (is_word and likely < 2):
        return None
    is_common = surname[0] in word_list("chinese_surnames")
    for count in range(room + 1):
        if _context("titles").match(text, after + count) and (count <= likely or (is_common and near)):
            return after + count if is_common or count else None
    end = after + likely
    bounded = not _HAN.match(text, max(0, start - 1)) or start == 0
    if not likely:
        # An unusual given name shows only by standing apart, beside other personal data.
        apart = bounded and room and not _HAN.match(text, after + room)
        return after + room if apart and near and is_common and not is_word and room == 2 else None
    if (
        likely == 1
        and room == 2
        and near
        and is_common
        and text[end] not in _PARTICLES
        and not _HAN.match(text, end + 1)
    ):
        end += 1
    if likely == 2 and text[end - 1] in _PARTICLES and _context("after").match(text, end - 1):
        end -= 1
    before = _context("before_weak").search(text, max(0, start - 9), start)
    follows = _context("after").match(text, end)
    ends_here = not _HAN.match(text, end) or text[end] in _PARTICLES
    signs = sum(map(bool, (near, before, follows, is_common, likely == 2, bounded and ends_here)))
    in_context = near or follows or (before and ends_here) or len(text.strip()) == end - start
    return end if in_context and signs >= (2 if near else 3) + is_word else None
