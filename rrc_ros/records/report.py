"""One self-contained page: how conditions compare, and what each recording taught."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

import jinja2
import matplotlib

from rrc_ros.files import replacing
from rrc_ros.records import figures, plots
from rrc_ros.records.comparison import MEASURES, ConditionComparison
from rrc_ros.records.inference import Study


def write_report(
    path: Path,
    study: Study,
    comparison: ConditionComparison | None = None,
    folder: Path | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Write the page. It loads nothing and runs no script.

    Args:
        folder: Where to write each figure too, as PDF and SVG.
        notes: About the study as a whole.
    """
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("rrc_ros.records", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )

    def shown(name: str, figure: matplotlib.figure.Figure) -> str:
        for suffix in (".pdf", ".svg") if folder else ():
            assert folder is not None
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / f"{name}{suffix}") as draft:
                figure.savefig(draft)
        return plots.as_svg(figure)

    with warnings.catch_warnings(), matplotlib.rc_context(plots.STYLE):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        with matplotlib.rc_context(figures.STYLE):
            drawn = figures.figures(comparison) if comparison else ()
            compared = {name: (caption, shown(name, figure)) for name, caption, figure in drawn}
        page = pages.get_template("report.html").render(
            **{"study": study, "comparison": comparison, "figures": compared, "notes": notes},
            **{"titles": MEASURES, "plots": plots, "shown": shown, "zip": zip},
        )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
