"""The Profile page."""

from flask import Blueprint, render_template

blueprint = Blueprint("profile", __name__)


@blueprint.get("/profile")
def page() -> str:
    return render_template("base.html")
