"""The Mail page: what was flagged and why, and the user's say in it."""

from penchant.web.pages.mail import flagging, lists, threshold
from penchant.web.pages.mail.frame import blueprint

__all__ = ["blueprint", "flagging", "lists", "threshold"]
