"""The Experts page."""

from flask import Blueprint, render_template

blueprint = Blueprint("experts", __name__)


@blueprint.get("/experts")
def page() -> str:
    return render_template("base.html")
