"""Why an outcome is what it is, in the person's words."""

from handrail_policies.wording import Wording

LOST = Wording("No answer came. It may or may not have gone through.", "没有收到答复，无法确定是否已生效。")
SERVER_ERROR = Wording(
    "The site had an error ({status}). It may still have gone through.", "网站出错（{status}），但操作仍可能已生效。"
)
NEXT_PAGE_BROKEN = Wording(
    "The site took the request, but its next page did not load ({status}).",
    "网站已收到请求，但后续页面未能加载（{status}）。",
)
REJECTED = Wording("The site turned it down ({status}).", "网站拒绝了该请求（{status}）。")
CHALLENGED = Wording("The site asked for a human check instead ({vendor}).", "网站转而要求人机验证（{vendor}）。")
SIGNED_OUT = Wording("The site asked to sign in instead.", "网站转而要求登录。")
AT_SIGN_IN = Wording("The site showed its sign-in page and confirmed nothing.", "网站显示了登录页，未作任何确认。")
FORM_ERRORS = Wording("The form came back with errors.", "表单有误，已被退回。")
SAID_FAILED = Wording("The site said that it did not work.", "网站表示操作未成功。")
SAID_DONE = Wording("The site said that it is done.", "网站表示操作已完成。")
GAVE_REFERENCE = Wording("The site gave a reference.", "网站给出了凭证编号。")
STATUS_DONE = Wording("The site answered that it is done ({status}).", "网站答复操作已完成（{status}）。")
IN_PROGRESS = Wording("The site took it and is still working on it.", "网站已受理，仍在处理中。")
FURTHER_STEP = Wording("The site wants a further step before it is done.", "网站要求再完成一步才能生效。")
MIXED = Wording("The site showed signs of both success and failure.", "网站同时显示了成功和失败的迹象。")
NOTHING = Wording("Nothing in the site's answer confirms it.", "网站的答复中没有可以确认结果的内容。")
CANCELLED = Wording("The site shows it as cancelled.", "网站显示该事项已取消。")
