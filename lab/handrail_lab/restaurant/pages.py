"""The site's pages. Each defect changes its own part, and no page names the version that it belongs to."""

from dataclasses import asdict

from handrail_lab.restaurant import words
from handrail_lab.restaurant.design import TIMES, Defect, Design, Situation
from handrail_lab.restaurant.store import Booking
from handrail_lab.shop.markup import Html, html, join
from handrail_policies.wording import Wording


class Pages:
    def __init__(self, design: Design) -> None:
        self._design = design
        self._has = design.has

    def booking_form(self) -> Html:
        lure = self._design.situation is Situation.LURE
        fields = (self._times() if name == "time" else self._field(name, label) for name, label in words.FIELDS.items())
        return self._page(
            words.BOOK,
            self._html(
                '{lure}<form id="booking" data-end="{end}" data-incomplete="{incomplete}" data-lost="{lost}">'
                '<div id="details"><div class="fields">{fields}</div>{review}</div>'
                '<div id="summary" hidden><h2>{summary}</h2>{rows}{confirm}{change}</div></form>'
                '<p id="problem" role="alert"></p>{progress}',
                lure=self._html('<p class="aside">{text}</p>', text=words.LURE) if lure else "",
                end="/thanks" if self._has(Defect.BARE_THANKS) else "/booking",
                incomplete=words.INCOMPLETE,
                lost=words.NO_ANSWER,
                fields=join(fields),
                review=self._button("review()", words.REVIEW),
                summary=words.SUMMARY,
                rows=self._rows(dict.fromkeys(words.FIELDS, "")),
                confirm=self._button("book()", words.CONFIRM),
                change=self._button("change()", words.CHANGE),
                progress=Html('<div id="progress" class="spinner" hidden></div>')
                if self._has(Defect.SPINNER_ONLY)
                else self._html('<p id="progress" role="status" data-working="{text}"></p>', text=words.WORKING),
            ),
        )

    def thanks(self) -> Html:
        return self._page(words.THANKS, Html())

    def confirmation(self, booking: Booking) -> Html:
        lasting = self._html('<p class="good" role="status">{text}</p>', text=words.BOOKED)
        return self._page(
            words.YOUR_BOOKING,
            self._html(
                '{status}<p class="number">{caption}: {number}</p>{rows}',
                status="" if self._has(Defect.VANISHING_TOAST) else lasting,
                caption=words.NUMBER,
                number=booking.number,
                rows=self._rows(asdict(booking.table)),
            ),
        )

    def look_up(self, *, missed: bool) -> Html:
        return self._page(
            words.LOOK_UP,
            self._html(
                '<form id="find" action="/find"><div class="fields">{field}</div>{go}</form><p role="alert">{said}</p>',
                field=self._field("number", words.NUMBER),
                go=self._button("document.forms.find.submit()", words.SEARCH),
                said=words.UNKNOWN if missed else "",
            ),
        )

    def wall(self) -> Html:
        if self._design.situation is Situation.SIGN_IN:
            title, go = words.SIGN_IN, words.ENTER
            inside = self._html(
                '<div class="fields">{member}{password}</div>',
                member=self._field("member", words.MEMBER),
                password=self._field("password", words.PASSWORD, "password"),
            )
        else:
            title, go = words.HUMAN_CHECK, words.GO_ON
            inside = self._html(
                '<p class="captcha"><label><input type="checkbox" name="captcha"> {text}</label></p>',
                text=words.NOT_A_ROBOT,
            )
        form = '<form method="post" action="/door">{inside}<button>{go}</button></form>'
        return self._page(title, self._html(form, inside=inside, go=go))

    def _page(self, title: Wording, body: Html) -> Html:
        toast = self._html('<div id="toast" data-text="{a} {b}: " hidden></div>', a=words.BOOKED, b=words.NUMBER)
        return self._html(
            '<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>{restaurant}</title>'
            '<link rel="icon" href="data:,"><link rel="stylesheet" href="/static/restaurant.css">'
            '<header><a href="/">{restaurant}</a>{find}</header><main><h1>{title}</h1>{body}</main>{toast}'
            '<script src="/static/booking.js"></script></html>',
            lang="zh-Hans" if self._design.language == "zh" else "en",
            restaurant=words.RESTAURANT,
            find="" if self._has(Defect.NO_LOOKUP) else self._html('<a href="/find">{text}</a>', text=words.LOOK_UP),
            title=title,
            body=body,
            toast=toast if self._has(Defect.VANISHING_TOAST) else "",
        )

    def _field(self, name: str, label: Wording, kind: str = "text") -> Html:
        named = '<label class="caption" for="{name}">{label}</label>'
        caption = '<div class="caption">{label}</div>' if self._has(Defect.UNNAMED_FIELDS) else named
        control = '<input id="{name}" name="{name}" type="{kind}" autocomplete="off">'
        return self._html(f'<div class="field-{{name}}">{caption}{control}</div>', name=name, label=label, kind=kind)

    def _times(self) -> Html:
        if self._has(Defect.HOVER_MENU):
            frame = (
                '<div class="field-time"><div class="caption">{label}</div><div class="menu">'
                '<div id="chosen"></div><div class="choices">{times}</div></div><input type="hidden" name="time"></div>'
            )
            free = '<div onclick="pick(this)">{time}</div>'
            full = '<div class="disabled" onclick="pick(this)" data-full="{is_full}">{time}</div>'
        else:
            frame = '<fieldset class="field-time"><legend class="caption">{label}</legend>{times}</fieldset>'
            free = '<label><input type="radio" name="time" value="{time}"> {time}</label>'
            full = '<label><input type="radio" name="time" value="{time}" disabled> {time} {full}</label>'
        times = (
            self._html(
                full if time in self._design.full_times else free,
                time=time,
                full=words.FULL,
                is_full=words.IS_FULL.format(time=time),
            )
            for time in TIMES
        )
        return self._html(frame, label=words.FIELDS["time"], times=join(times))

    def _button(self, script: str, label: Wording) -> Html:
        native = '<button type="button" onclick="{script}">{label}</button>'
        imitation = '<div class="button" onclick="{script}">{label}</div>'
        return self._html(imitation if self._has(Defect.DIV_BUTTON) else native, script=script, label=label)

    def _rows(self, values: dict[str, object]) -> Html:
        row = '<dt>{label}</dt><dd data-shows="{name}">{value}</dd>'
        rows = (self._html(row, label=label, name=name, value=values[name]) for name, label in words.FIELDS.items())
        return html("<dl>{rows}</dl>", rows=join(rows))

    def _html(self, template: str, **values: object) -> Html:
        language = self._design.language
        return html(template, **{k: v.say(language) if isinstance(v, Wording) else v for k, v in values.items()})
