"""Why an outcome is what it is, in the person's words."""

from handrail_policies.wording import Wording

LOST = Wording("No answer came. It may or may not have gone through.")
SERVER_ERROR = Wording("The site had an error ({status}). It may still have gone through.")
NEXT_PAGE_BROKEN = Wording("The site took the request, but its next page did not load ({status}).")
REJECTED = Wording("The site turned it down ({status}).")
CHALLENGED = Wording("The site asked for a human check instead ({vendor}).")
SIGNED_OUT = Wording("The site asked to sign in instead.")
AT_SIGN_IN = Wording("The site showed its sign-in page and confirmed nothing.")
FORM_ERRORS = Wording("The form came back with errors.")
SAID_FAILED = Wording("The site said that it did not work.")
SAID_DONE = Wording("The site said that it is done.")
GAVE_REFERENCE = Wording("The site gave a reference.")
STATUS_DONE = Wording("The site answered that it is done ({status}).")
IN_PROGRESS = Wording("The site took it and is still working on it.")
FURTHER_STEP = Wording("The site wants a further step before it is done.")
MIXED = Wording("The site showed signs of both success and failure.")
NOTHING = Wording("Nothing in the site's answer confirms it.")
CANCELLED = Wording("The site shows it as cancelled.")
