"""The Experiments page."""

from flask import Blueprint, render_template

blueprint = Blueprint("experiments", __name__)


@blueprint.get("/experiments")
def page() -> str:
    return render_template("base.html")
