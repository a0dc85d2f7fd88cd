"""The belief's history as HTML. Every name and sentence is escaped here."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np

from rrc_ros.arrays import Array

WIDTH, ROW = 320, 46
LEFT, RIGHT = 74, 242
"""Where each plot begins and ends, in the picture's units."""

SHOWN = 40
"""How many of the latest lessons are shown."""


def weights_svg(names: Sequence[str], history: Array) -> str:
    """One row for each weight: its mean and interval, from the prior to the latest lesson.

    Args:
        names: The features.
        history: Mean, low and high at each step, shape (steps, 3, features).
    """
    history = np.repeat(history, 2, axis=0) if len(history) == 1 else history[-SHOWN - 1 :]
    x = np.linspace(LEFT, RIGHT, len(history))
    rows = []
    for index, name in enumerate(names):
        mean, low, high = history[-1, :, index].round(1) + 0.0  # Adding zero mends -0.0.
        values = history[:, :, index].T
        scale = [min(values.min(), 0.0), max(values.max(), 1e-6)], [ROW - 5, 5]
        zero, (middle, under, over) = np.interp(0, *scale), np.interp(values, *scale)
        interval = f"{low:.1f} to {high:.1f}" if np.ptp(history[-1, 1:], axis=0).any() else ""
        rows.append(
            f'<g transform="translate(0 {ROW * index})"><title>{escape(name)}</title>'
            f'<text y="28" fill="#212936">{escape(_shortened(name))}</text>'
            f'<path d="M{LEFT} {zero:.1f}H{RIGHT}" stroke="#c3cad6"/>'
            f'<polygon points="{_points(x, under)} {_points(x[::-1], over[::-1])}" '
            'fill="#126eeb" opacity="0.16"/>'
            f'<polyline points="{_points(x, middle)}" fill="none" stroke="#126eeb" '
            'stroke-width="2"/>'
            f'<circle cx="{RIGHT}" cy="{middle[-1]:.1f}" r="3" fill="#126eeb"/>'
            f'<text class="mean" x="{WIDTH}" y="22" text-anchor="end" font-size="15" '
            f'font-weight="700" fill="#212936">{mean:.1f}</text>'
            f'<text class="interval" x="{WIDTH}" y="36" text-anchor="end" font-size="10" '
            f'fill="#6b7484">{interval}</text></g>'
        )
    return f'<svg class="weights" viewBox="0 0 {WIDTH} {ROW * len(names)}">{"".join(rows)}</svg>'


def lessons_html(sentences: Sequence[str]) -> str:
    """One sentence for each lesson, the latest first."""
    if not sentences:
        return '<p class="lessons">Nothing learned yet.</p>'
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences[: -SHOWN - 1 : -1])
    return f'<ol class="lessons" reversed start="{len(sentences)}">{items}</ol>'


SAY_HTML = (
    '<form class="say"><label>Say<input name="sentence" maxlength="1000" autocomplete="off" '
    'placeholder="your own words, then Enter" required></label></form>'
)
"""`frame.html` sends what is entered in a form of this class, or the button that is pressed."""


def choices_html(prompt: str, sentences: Sequence[str]) -> str:
    """A button that says each of the `sentences`, under any `prompt`."""
    buttons = "".join(f"<button>{escape(each)}</button>" for each in sentences)
    return f'<form class="say">{escape(prompt)}<div>{buttons}</div></form>' * bool(sentences)


def note_html(text: str) -> str:
    """A line of plain text."""
    return f'<p class="note">{escape(text)}</p>'


def heading_html(text: str) -> str:
    """The title of a part of the panel."""
    return f'<p class="heading">{escape(text)}</p>'


def _points(x: Array, y: Array) -> str:
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))


def _shortened(name: str) -> str:
    return name if len(name) <= 11 else f"{name[:10]}…"
