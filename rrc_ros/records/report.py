"""One self-contained page about what recordings taught."""

import warnings
from pathlib import Path

import jinja2

from rrc_ros.files import replacing
from rrc_ros.records import plots
from rrc_ros.records.inference import Study


def write_report(path: Path, study: Study) -> None:
    """Write the page. It loads nothing and runs no script."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("rrc_ros.records", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        page = pages.get_template("report.html").render(study=study, plots=plots, zip=zip)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
