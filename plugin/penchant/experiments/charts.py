"""The page's charts, as SVG that takes its colours from the page."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape

from penchant.experiments.evidence import Estimate, Purpose
from penchant.experiments.findings import ArmResult, Section, marked, shown

COLOURS = 6
WIDE, NARROW = 720, 330

_ROW, _AXIS, _EDGE = 24, 44, 20
_LABELS, _LETTER, _TICK_ROOM = 200, 7.5, 40
_CURVE_HEIGHT, _CURVE_LEFT = 280, 56
type _Scale = Callable[[float], float]


def charts_of(section: Section, width: int = WIDE) -> list[str]:
    """The arms with their intervals, and the learning curves, of those that it has."""
    if not section.arms:
        return []
    metric = next(iter(section.metrics.values()))
    has_curve = any(len(points) > 1 for points in section.curves.values())
    curves = [_curve_chart(section.curves, metric, width)] if has_curve else []
    return [_interval_chart(section.arms, metric, width), *curves]


def _interval_chart(arms: Sequence[ArmResult], metric: str, width: int) -> str:
    ticks, height = _ticks([arm.lead for arm in arms]), _ROW * len(arms)
    labels = min(_LABELS, 0.4 * width, _LETTER * (max(len(arm.label) for arm in arms) + 1))
    x = _scale(ticks[0], ticks[-1], labels + _EDGE, width - _EDGE)
    every = math.ceil(len(ticks) * _TICK_ROOM / (width - labels))
    is_mixed = any(arm.info.purpose is not Purpose.SOURCE for arm in arms)
    caption = f"{metric} and its 95% interval" + "; sources in colour" * is_mixed
    parts = [_text(width - _EDGE, height + 38, caption, "end")]
    for place, tick in enumerate(ticks):
        style = "chance" if metric == "AUC" and tick == 0.5 else "grid"
        parts.append(_line(x(tick), 0, x(tick), height, style))
        parts += [_text(x(tick), height + 16, f"{tick:g}")] * (place % every == 0)
    for row, arm in enumerate(arms):
        y = (row + 0.5) * _ROW
        low, high = _bounds(arm.lead)
        marks = _line(x(low), y, x(high), y, "bar") + _dot(x(arm.lead.value), y, arm)
        parts.append(_text(labels, y + 4, _short(arm.name, arm, labels), "end"))
        parts.append(f'<g class="{arm.info.purpose.name.lower()}">{marks}</g>')
    return _svg(parts, width, height + _AXIS, f"{metric} of each arm")


def _curve_chart(curves: Mapping[str, Sequence[ArmResult]], metric: str, width: int) -> str:
    points = [point for curve in curves.values() for point in curve]
    ticks, sizes = _ticks([one.lead for one in points]), [_size(one) for one in points]
    powers = range(math.floor(min(sizes)), math.floor(max(sizes) + 0.999) + 1)
    right, columns = width - 1.5 * _EDGE, width // 160
    x = _scale(powers[0], powers[-1], _CURVE_LEFT, right)
    y = _scale(ticks[0], ticks[-1], _CURVE_HEIGHT, _EDGE + 10)
    parts = [_text(0, 12, metric, "start")]
    parts.append(_text((_CURVE_LEFT + right) / 2, _CURVE_HEIGHT + 38, "words in the profile"))
    parts += [_text(x(power), _CURVE_HEIGHT + 18, f"{10**power:,}") for power in powers]
    for tick in ticks:
        parts.append(_line(_CURVE_LEFT, y(tick), right, y(tick), "grid"))
        parts.append(_text(_CURVE_LEFT - 10, y(tick) + 4, f"{tick:g}", "end"))
    for number, (source, curve) in enumerate(curves.items()):
        path = " ".join(f"{x(_size(one)):.1f},{y(one.lead.value):.1f}" for one in curve)
        marks = [f'<polyline points="{path}"/>']
        for one in curve:
            at, (low, high) = x(_size(one)), _bounds(one.lead)
            marks += _line(at, y(low), at, y(high), "faint"), _dot(at, y(one.lead.value), one)
        row, column = divmod(number, columns)
        left, key = 2 + column * width / columns, _CURVE_HEIGHT + _AXIS + (row + 0.5) * _ROW
        name = _short(source, curve[-1], width / columns - 30)
        marks += _line(left, key, left + 16, key, "bar"), _text(left + 22, key + 4, name, "start")
        parts.append(f'<g class="c{number % COLOURS}">{"".join(marks)}</g>')
    height = _CURVE_HEIGHT + _AXIS + math.ceil(len(curves) / columns) * _ROW
    return _svg(parts, width, height, f"{metric} by the size of the profile")


def _ticks(estimates: Sequence[Estimate]) -> list[float]:
    """Tenths, or twentieths for a narrow range, from below the lowest to above the highest."""
    bounds = [bound for one in estimates for bound in _bounds(one)]
    parts = 10 if max(bounds) - min(bounds) > 0.3 else 20
    first, last = math.floor(min(bounds) * parts), math.ceil(max(bounds) * parts)
    return [step / parts for step in range(first, last + 1)]


def _bounds(estimate: Estimate) -> tuple[float, float]:
    known = [one for one in estimate if one is not None]
    return min(known), max(known)


def _size(point: ArmResult) -> float:
    return math.log10(max(point.info.words, 1))


def _scale(low: float, high: float, start: float, end: float) -> _Scale:
    return lambda value: start + (end - start) * (value - low) / (high - low or 1)


def _short(name: str, arm: ArmResult, room: float) -> str:
    limit = int(room / _LETTER)
    half = limit // 2
    return marked(name if len(name) <= limit else f"{name[: half - 1]}…{name[-half:]}", arm.info)


def _svg(parts: Sequence[str], width: int, height: int, label: str) -> str:
    opening = f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(label)}">'
    return "\n".join([opening, *parts, "</svg>"])


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line class="{style}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _dot(x: float, y: float, arm: ArmResult) -> str:
    title = escape(f"{arm.label}: {shown(arm.lead)}")
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4"><title>{title}</title></circle>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
