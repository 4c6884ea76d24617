import pytest

from handrail.faults import Fault
from handrail_lab.audit.looking import look_at
from handrail_lab.audit.report import as_data, as_html
from handrail_lab.restaurant.design import Design
from handrail_lab.restaurant.site import RestaurantSite
from handrail_lab.serving import serve


@pytest.mark.parametrize(
    ("variant", "rules", "hidden"),
    [
        ("control", set(), False),
        (
            "flawed",
            {"no name", "no role", "no state", "status not announced", "disabled with no reason"},
            True,
        ),
    ],
)
def test_the_audit_tells_the_flawed_site_from_the_control(tmp_path, variant, rules, hidden):
    with serve(RestaurantSite(tmp_path, Design(variant)).app) as url:
        audit = as_data(url, look_at(url)[0])
    assert {finding["rule"] for finding in audit["findings"]} == rules
    assert not any(each["control"].startswith("generic") for each in audit["controls"])
    [review] = [control for control in audit["controls"] if "Review booking" in control["control"]]
    assert review["affordance"] == ("hidden" if hidden else "perceptible")


def test_the_audit_loads_once_sends_nothing_and_keeps_page_text_as_text(site):
    path = site.page(
        "<button>&lt;b&gt;Go</button><button>&lt;b&gt;Go</button><div role=button>Dead</div><p class=captcha>Tick"
        "<script>fetch('/orders', {method: 'POST'}); navigator.sendBeacon('/orders')</script>"
    )
    elements, screenshot = look_at(site.url + path)
    audit = as_data(path, elements)
    assert [finding["rule"] for finding in audit["findings"]] == ["same name", "needs a person"]
    assert audit["controls"][-1] == {"control": "button “Dead”", "affordance": "false"}
    assert "<b>" not in as_html(audit, screenshot)
    site.catch_up()
    assert (len(site.received(path)), site.received("/orders")) == (1, [])
    with pytest.raises(Fault, match="may itself change"):
        look_at(f"{site.url}/transfer?to=bob&amount=100")


def test_a_sound_page_has_no_findings_and_one_check_has_one(site):
    answers = "<label><input type=radio name={0}> Yes</label><label><input type=radio name={0}> No</label>"
    groups = "".join(
        f"<fieldset><legend>{each}?</legend>{answers.format(each)}</fieldset>" for each in ("Gift", "News")
    )
    sound = f"{groups}<p class=order-status>Shipped</p><div class=notification-settings>By mail</div>"
    sound += "<p class=toaster>Two slices</p><img class=lazyloading alt=Lamp>"
    sound += "<details><summary>Earlier</summary><p class=order-status>Delivered</p></details>"
    assert as_data("", look_at(site.url + site.page(sound))[0])["findings"] == []
    check = "<form><div class=captcha><b class=captcha-code>X7</b><input id=captcha></div><button>✓</button></form>"
    check += "<textarea id=captcha-response hidden></textarea><div class=captcha style=visibility:hidden>Pick</div>"
    audit = as_data("", look_at(site.url + site.page(check + "<button><svg width=9 height=9></svg></button>"))[0])
    assert [finding["rule"] for finding in audit["findings"]] == ["no name", "needs a person"]
    assert {control["affordance"] for control in audit["controls"]} == {"perceptible"}
