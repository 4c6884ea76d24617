// The checks that need a person. A new vendor is a new row; of several that show, the first names the check.

/**
 * @typedef {object} ChallengeRow
 * @property {string} vendor
 * @property {RegExp} [frame] the address of a frame that is the check, when it is visible
 * @property {RegExp} [quietFrame] the address of such a frame that is only a badge
 * @property {string} [widget] an element that is the check, when it is visible
 * @property {string} [mount] an element that the vendor's script is to fill with a visible check
 * @property {string} [token] a field that is filled once the check is solved
 * @property {(data: any) => boolean} [saysSolved] whether a message from its frame says so
 * @property {string} [solved] an element that shows once it is solved
 */

/** @type {ChallengeRow[]} */
const CHALLENGE_ROWS = [
  {
    vendor: "cloudflare",
    widget: `#challenge-stage, #challenge-running, #cf-challenge-running, #cf-please-wait,
      form#challenge-form[action*=__cf_chl], html:has(script[src*='/challenge-platform/'][src*='/chl_page/']) > body`,
  },
  {
    vendor: "recaptcha",
    frame: /\/recaptcha\/(?:api2|enterprise|api)\/(?:anchor|bframe|fallback)/,
    quietFrame: /\/anchor\?.*\bsize=invisible/,
    mount: "div.g-recaptcha:not([data-size=invisible], [data-action], [data-badge])",
    token: "[name^=g-recaptcha-response]",
  },
  {
    vendor: "hcaptcha",
    frame: /^https?:\/\/[^/]*\bhcaptcha\.com\/|\/hcaptcha\.html/,
    quietFrame: /frame=checkbox-invisible|\bsize=invisible(?!.*frame=challenge)(?<!frame=challenge.*)/,
    mount: "div.h-captcha:not([data-size=invisible])",
    token: "[name=h-captcha-response]",
  },
  {
    vendor: "turnstile",
    frame: /^https?:\/\/challenges\.cloudflare\.com\//,
    mount: "div.cf-turnstile:not([data-size=invisible], [data-appearance=interaction-only], [data-execution=execute])",
    token: "[name=cf-turnstile-response], [id^=cf-chl-widget-][id$=_response]",
    saysSolved: (data) => data?.source === "cloudflare-challenge" && data.event === "complete",
  },
  {
    vendor: "aws_waf",
    frame: /^https?:\/\/[^/]*captcha[^/]*\.awswaf\.com\//,
    widget: "awswaf-captcha, [id^=amzn-captcha], .amzn-captcha-modal",
  },
  {
    vendor: "arkose",
    frame: /^https?:\/\/[^/]*\b(?:arkoselabs\.(?:com|cn)|funcaptcha\.com)\//,
    widget: "iframe#arkoseFrame, iframe[data-e2e=enforcement-frame], iframe#fc-iframe-wrap",
  },
  { vendor: "datadome", frame: /^https?:\/\/[^/]*\bcaptcha-delivery\.com\// },
  { vendor: "perimeterx", widget: "#px-captcha" },
  {
    vendor: "geetest",
    widget: ".geetest_radar_btn, .geetest_btn_click, .geetest_panel_next, .geetest_box, .geetest_slider",
    token: "[name=geetest_validate]",
    solved: ".geetest_radar_success, .geetest_lock_success",
  },
  {
    vendor: "tencent",
    frame: /^https?:\/\/[^/]*\bcaptcha\.(?:qq|gtimg|qcloud)\.com\//,
    widget: "iframe[id^=tcaptcha_iframe], #tCaptchaDyContent",
  },
  {
    vendor: "aliyun",
    frame: /\/_____tmd_____\/punish/,
    widget:
      ".nc_scale, #aliyunCaptcha-sliding-body, #aliyunCaptcha-window-popup, #aliyunCaptcha-checkbox-body, [id^=SM_BTN_]",
    solved: ".nc_scale .btn_ok, .nc-lang-cnt[data-nc-lang=_yesTEXT], .nc-lang-cnt[data-nc-lang=SUCCESS]",
  },
  {
    vendor: "netease",
    widget: ".yidun_control, .yidun_intelli-control, .yidun_modal",
    token: "[name=NECaptchaValidate]",
    solved: ".yidun--success",
  },
  {
    vendor: "yandex",
    frame: /^https?:\/\/(?:smartcaptcha\.[^/]*yandex[^/]*|captcha-api\.yandex\.\w+)\/(?:checkbox|advanced)/,
    token: "[name=smart-token]",
  },
  {
    vendor: "altcha",
    widget: "altcha-widget:not([auto=onload], [auto=onsubmit], [floating])",
    mount: "altcha-widget:not([auto=onload], [auto=onsubmit], [floating])",
    token: "[name=altcha]",
  },
  {
    vendor: "3d_secure",
    frame:
      /^https?:\/\/(?:(?:[^/]*[.-])?(?:acs\d*|3dsecure|3ds2?)[.-][^/]*\.|[^?#]*\/(?:3d-?secure|3ds2?\/(?:challenge|auth|acs)\w*|three-?ds[\w-]*|creq)\b)/i,
    widget: `iframe:is([name*=threeds i], [id*=threeds i], [class*=threeds i], [name*=stripe-challenge],
      [id^=Cardinal-CCA], [title*='3D Secure' i], [title*='3DS challenge' i], [title*='3-D Secure' i], [name^='3ds' i], [id^='3ds' i])`,
  },
];

/** Signs of checks that have no vendor, in English, Chinese, Japanese, German, French and Spanish. */
const CHALLENGE_SIGNS = {
  box: `:is([id*=captcha i], [class*=captcha i], [class*=slide-verify i], [class*=slideverify i],
    [class*=drag_verify i], [class*=drag-verify i], [class*=slider-verify i]):not(html, body, main, article, input)`,
  // Badges, and checks that run by themselves.
  quietBox: ".grecaptcha-badge, .frc-captcha, [data-size=invisible]",
  slider: "input[type=range], [role=slider], [class*=slid i], [class*=drag i], [draggable=true]",
  token: "input[type=hidden]:is([name*=response i], [name*=solution i], [name$=token i]):not([name*=csrf i])",
  picture: "img, canvas, svg, [style*=background-image]",
  pictureCode:
    /captcha|(?:img|image|pic|graphic)[ _-]?code|characters (?:shown|above|you see)|text (?:in|from) the (?:image|picture)|图[形片]验证码|圖[形片]驗證碼|画像認証|画像の文字/i,
  anyCode:
    /(?:verif(?:y|ication)|valid(?:ate|ation)?|check|auth|\bv)[ _-]?code|验证码|驗證碼|校验码|認証コード|確認コード|bestätigungscode|code de (?:vérification|confirmation)|código de verificación/i,
  oneTimeCode:
    /one[ _-]?time[ _-]?(?:pass)?(?:code|word|pin)|(?:^|[^a-z])(?:t?otp|2fa|mfa)(?:[^a-z]|$)|two[ _-]?factor|(?:sms|authenticat(?:ion|or))[ _-]?code|\d-digit code|code (?:we )?sent|短信验证码|动态(?:码|密码|口令)|ワンタイム|einmal(?:code|passwort)|sms-tan|code à usage unique|código de un solo uso/i,
  // Sites also put autocomplete=one-time-code on ordinary fields, to turn autofill off.
  codeLike: /code|otp|pin|token|digit|char|tan\b|码|碼|コード|código/i,
  cardNumber: "[autocomplete~=cc-number], [name*=card i][name*=num i], [id*=card i][id*=num i]",
  // Beside an authenticator's key, the code only sets that up, and nobody has been sent one.
  newKey: "input[readonly][name*=secret i], input[readonly][id*=secret i], a[href^='otpauth:']",
  otherName: /^(?!.*(?:code|otp)).*(?:phone|mobile|mail|name)/i,
  otherCode: /cvv|cvc|csc|card|promo|coupon|voucher|gift|discount|postal|zip|search|site[ _-]?key|secret|优惠/i,
};
