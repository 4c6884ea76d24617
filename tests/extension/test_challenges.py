"""Checks that need a person are noticed by what is visible. No vendor's host is reachable in these tests."""

from tests.support.watched import until

ANCHOR = "https://www.google.com/recaptcha/api2/anchor?k=1"
RECAPTCHA = f"""<div><iframe src="{ANCHOR}&size=normal" width=304 height=78></iframe>
    <textarea name=g-recaptcha-response hidden></textarea></div>"""
PICTURE = "<canvas width=120 height=40></canvas>"
TICK = "<div id=captcha><label><input type=checkbox> I am a person</label></div>"

SHOWN = {
    RECAPTCHA: "recaptcha",
    "<iframe src='https://newassets.hcaptcha.com/c/hcaptcha.html#frame=checkbox'></iframe>": "hcaptcha",
    "<iframe src='https://newassets.hcaptcha.com/c/hcaptcha.html#frame=challenge&size=invisible'></iframe>": "hcaptcha",
    """<div><template shadowrootmode=closed>
        <iframe src='https://challenges.cloudflare.com/cdn-cgi/x'></iframe></template></div>""": "turnstile",
    "<div id=challenge-stage>Checking your browser</div>": "cloudflare",
    "<button id=amzn-captcha-verify-button>Begin</button>": "aws_waf",
    "<iframe src='https://shop-api.arkoselabs.com/v2/1/enforcement.html'></iframe>": "arkose",
    "<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>": "datadome",
    "<div class=geetest_btn_click>Click to verify</div>": "geetest",
    "<iframe src='https://t.captcha.qq.com/show'></iframe>": "tencent",
    "<div class=nc_scale>请按住滑块</div>": "aliyun",
    "<iframe src='https://acs.bank.example/challenge' width=390 height=400></iframe>": "3d_secure",
    "<div class=captcha-box>Slide to go on <input type=range></div>": "slider",
    TICK: "checkbox",
    f"<div class=captcha>{PICTURE}<input name=answer></div>": "image",
    f"<p><input placeholder=请输入验证码>{PICTURE}</p>": "image",
    "<input autocomplete=one-time-code>": "one_time_code",
    "<form><input name=otp_secret readonly value=JBSWY3DP><input name=captcha></form>": "image",
    "<label>Enter the 6-digit code <input name=c></label>": "one_time_code",
}
HARMLESS = [
    f"<div class=grecaptcha-badge><iframe src='{ANCHOR}&size=invisible' width=256 height=60></iframe></div>",
    "<iframe src='https://newassets.hcaptcha.com/c/hcaptcha.html#frame=checkbox-invisible'></iframe>",
    f"<div hidden>{RECAPTCHA}</div>",
    f"<div style='opacity:0'>{RECAPTCHA}</div>",
    f"<div style='position:absolute;top:-9999px'>{RECAPTCHA}</div>",
    f"<div style='height:0;overflow:hidden'>{RECAPTCHA}</div>",
    "<iframe src='https://challenges.cloudflare.com/cdn-cgi/x' width=1 height=1></iframe>",
    "<iframe src='https://acs.bank.example/method' width=0 height=0></iframe>",
    "<button class=g-recaptcha data-sitekey=1>Send</button>",
    f"<article class=tag-captcha><h1>How a CAPTCHA works</h1>{PICTURE}<input name=comment></article>",
    "<label>Card verification code <input name=cvc></label><input name=promo_code><input name=postcode>",
    "<form><input name=card_number><label>Verification code <input name=v></label></form>",
    "<form><input name=otp_secret readonly value=JBSWY3DP><input name=otp_code></form>",
    "<input name=street autocomplete=one-time-code><input name=mfa_phone>",
    "<iframe src='https://games.example/reviews/3ds/'></iframe>",
]


def challenge_in(tab, markup):
    tab.js(f"document.body.setHTMLUnsafe(`{markup}`)")
    return tab.read().challenge


def vendors(tab):
    return [event.vendor for event in tab.events("challenge")]


def test_visible_checks_are_named(browser):
    tab = browser.open("<body>")
    assert {markup: challenge_in(tab, markup) for markup in SHOWN} == SHOWN
    assert challenge_in(tab, "") is None


def test_badges_hidden_widgets_and_articles_pause_nothing(browser):
    tab = browser.open("<body>")
    assert [markup for markup in HARMLESS if challenge_in(tab, markup)] == []
    assert vendors(tab) == []


def test_check_is_gone_once_its_token_is_filled_even_while_paused(browser):
    tab = browser.open(RECAPTCHA)
    until(lambda: vendors(tab) == ["recaptcha"])
    tab.watch(mode="paused")
    tab.js("document.querySelector('textarea').value = 'token'")
    until(lambda: vendors(tab) == ["recaptcha", None])


def test_check_that_appears_later_is_noticed_and_gone_once_removed(browser):
    tab = browser.open(f"<main hidden>{TICK}</main>")
    tab.js("document.querySelector('main').hidden = false")
    until(lambda: vendors(tab) == ["checkbox"])
    assert tab.js("document.querySelector('input').checked") is False
    tab.js("captcha.remove()")
    until(lambda: vendors(tab) == ["checkbox", None])


def test_field_that_is_only_reworded_during_typing_is_noticed(browser):
    tab = browser.open("<label><b>Town</b> <input name=c oninput='said.data = `SMS code`'></label>")
    tab.js("window.said = document.querySelector('b').firstChild; document.querySelector('input').focus()")
    tab.type("Ulm")
    until(lambda: vendors(tab) == ["one_time_code"])
    tab.js("said.data = 'Town'")
    until(lambda: vendors(tab) == ["one_time_code", None])


def test_code_prompt_is_gone_once_sent_and_back_if_the_page_empties_it(browser):
    tab = browser.open("<form onsubmit='return false'><input name=otp><button>Verify</button></form>")
    until(lambda: vendors(tab))
    tab.watch(mode="paused")
    tab.fill("input", "123456")
    assert tab.read().challenge == "one_time_code"
    tab.click("button")
    until(lambda: vendors(tab) == ["one_time_code", None])
    tab.js("document.forms[0].reset()")
    assert tab.read().challenge == "one_time_code"
    tab.go(browser.pages.add("Welcome"))
    until(lambda: vendors(tab) == [None])


def test_check_in_a_frame_counts_only_while_the_frame_shows(browser):
    tab = browser.open(f"<iframe style='visibility:hidden' src={browser.pages.add(TICK, host='localhost')}></iframe>")
    assert tab.read().challenge is None
    tab.js("document.querySelector('iframe').style.visibility = 'visible'")
    until(lambda: vendors(tab) == ["checkbox"])
    tab.js("document.querySelector('iframe').remove()")
    until(lambda: vendors(tab) == ["checkbox", None])


def test_turnstile_is_solved_though_its_token_field_is_renamed_or_absent(browser):
    widget = "<iframe src='https://challenges.cloudflare.com/turnstile/x' width=300 height=65></iframe>"
    tab = browser.open("<body>")
    for markup in (
        f"<div data-sitekey=k data-response-field-name=proof>{widget}<input type=hidden name=proof></div>",
        f"<form><div data-sitekey=k data-response-field=false>{widget}</div><input type=hidden name=own></form>",
    ):
        assert challenge_in(tab, markup) == "turnstile"
        tab.js("document.querySelector('input').value = '0.'.padEnd(40, 'a')")
        assert tab.read().challenge is None
    assert challenge_in(tab, widget) == "turnstile"
    said = "{data: {source: 'cloudflare-challenge', event: 'complete'}, origin: 'https://challenges.cloudflare.com'}"
    tab.js(f"dispatchEvent(new MessageEvent('message', {said}))")
    assert tab.read().challenge is None
