"""Cards as one HTML page, or as JSON."""

import json
from collections.abc import Sequence

from handrail_lab.cards import words
from handrail_lab.cards.card import Card, compare
from handrail_lab.report_page import report_page
from handrail_lab.shop.markup import html, join

_LEGEND = (
    "A bar is the share of trials completed, and the line across it the 95% interval. "
    "pass^k is the chance that k trials in a row all pass."
)
_ROW = "<tr><td>{n}</td><td>{title}</td><td>{completed}<br>{bar}</td><td>{score}</td></tr>"
_BAR = (
    '<svg viewBox="0 0 200 14" role="img" aria-label="{completed}"><rect width="200" height="14" fill="#8883"/>'
    '<rect width="{share}" height="14" fill="#11827a"/>'
    '<path d="M{low} 2v10m0-5H{high}m0-5v10" stroke="currentColor"/></svg>'
)


def as_json(cards: Sequence[Card]) -> str:
    dumped = {
        "cards": [card.model_dump() for card in cards],
        "comparisons": [each.model_dump() for each in compare(cards)],
    }
    return json.dumps({"format": 1, **dumped})


def as_html(cards: Sequence[Card]) -> str:
    rows, sections = [], []
    for n, card in enumerate(cards, 1):
        completed, (low, high) = words.completion(card).en, card.interval
        bar = html(_BAR, completed=completed, share=200 * card.passes / card.trials, low=200 * low, high=200 * high)
        score = "unknown" if card.score is None else f"{card.score:.2f}"
        rows.append(html(_ROW, n=n, title=words.title(card), completed=completed, bar=bar, score=score))
        facts = join(
            html("<tr><th>{name}</th><td>{value}</td></tr>", name=a.en, value=b.en) for a, b in words.facts(card)
        )
        stale = words.staleness(card)
        section = "<h2>{n}. {title}</h2><p><strong>{stale}</strong></p><table>{facts}</table>"
        sections.append(html(section, n=n, title=words.title(card), stale=stale.en if stale else "", facts=facts))
    comparisons = join(html("<li>{said}</li>", said=said) for said in words.comparisons(cards))
    head = "<tr><th></th><th>Card</th><th>Completed (95% interval)</th><th>Partial score</th></tr>"
    body = "<p>{note} Figures are means for a trial.</p><table>" + head
    body += "{rows}</table><p>{legend}</p><h2>Comparisons</h2><ul>{comparisons}</ul>"
    return report_page(
        "Evaluation cards",
        html(body, note=words.SCRIPTED.en, rows=join(rows), legend=_LEGEND, comparisons=comparisons),
        *sections,
    )
