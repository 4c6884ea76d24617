"""The phone: a front end that is a web page, and the notifications that lead to it."""
