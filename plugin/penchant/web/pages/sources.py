"""The Sources page."""

from flask import Blueprint, render_template

blueprint = Blueprint("sources", __name__)


@blueprint.get("/sources")
def page() -> str:
    return render_template("base.html")
