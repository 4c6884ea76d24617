"""Writes `trackers.txt` from third-party-web: `npm pack third-party-web`, then name its `dist/entities.json` here."""

import json
import sys
from pathlib import Path

CATEGORIES = ("ad", "analytics", "consent-provider", "tag-manager")
FEWEST_PAGES = 200  # on which the HTTP Archive saw the company
# The source files these under advertising or analytics, but people also keep accounts, reviews or records there.
LEFT_OUT = """apple.com bazaarvoice.com cloudfront.net ebay.com feefo.com force.com gigya.com infusionsoft.com line.me
linkedin.com loginradius.com lrcontent.com microsoft.com net.pl okta.com oneall.com piano.io powerreviews.com
qualtrics.com quora.com reviews.io salesforce.com stamped.io surveymonkey.com tinypass.com trustpilot.com
bing.com msn.com onet.pl snapchat.com yahoo.com
""".split()  # noqa: SIM905
CREDIT = """# Hosts of advertising, analytics and consent services. Written by policies/update_trackers.py.
# Drawn from third-party-web, Copyright (c) 2019 Patrick Hulce, MIT licence: github.com/patrickhulce/third-party-web
"""

if __name__ == "__main__":
    hosts = {
        domain.removeprefix("*.")
        for entity in json.loads(Path(sys.argv[1]).read_text("utf-8"))
        if entity["category"] in CATEGORIES and entity.get("totalOccurrences", 0) >= FEWEST_PAGES
        for domain in entity["domains"]
    }
    kept = sorted(host for host in hosts if not any(f".{host}".endswith(f".{site}") for site in LEFT_OUT))
    Path(__file__).with_name("handrail_policies").joinpath("trackers.txt").write_text(CREDIT + "\n".join(kept) + "\n")
