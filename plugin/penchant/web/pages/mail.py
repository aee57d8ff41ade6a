"""The Mail page."""

from flask import Blueprint, render_template

blueprint = Blueprint("mail", __name__)


@blueprint.get("/mail")
def page() -> str:
    return render_template("base.html")
