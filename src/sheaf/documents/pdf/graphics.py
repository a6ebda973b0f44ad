"""Rules, shaded rectangles and figures, from a PDF page's paths."""

from dataclasses import dataclass, field

import numpy as np

from sheaf.documents.pdf import calls
from sheaf.documents.pdf.calls import Floats, Indexes, Mask
from sheaf.documents.pdf.frame import Frame, contains, ordered, spans, transform
from sheaf.documents.pdf.objects import PATH, Objects

RULE_THICKNESS = 3.2  # A filled rectangle up to this thick is a line: Word draws borders so.
RULE_LENGTH = 1.0  # Shorter ones are the corner pieces of such borders.
SLANT = 0.6  # How far a rule's ends may be out of line, in points.
ROUNDED = 0.75  # A curved outline with this much of its length straight is a rounded rectangle.
WHITE = 250  # Paint this light is paper.
MANY_SEGMENTS = 20_000  # A path with more is a map or a plot: its outline is not followed.
LONG = 20.0  # A thin shape this long is a rule even if its ends are pointed.
MOST_PAIRS = 10_000_000  # Of white lines and fills. More is a drawing.
MODULE = 6.0  # The largest square of a QR code that is drawn with paths.
MODULES = 60  # The fewest rectangles in such a code.

_CURVE, _MOVE = 1, 2


def _no_boxes() -> Floats:
    return np.zeros((0, 4))


@dataclass(frozen=True)
class Graphics:
    rules: Floats = field(default_factory=_no_boxes)
    fills: Floats = field(default_factory=_no_boxes)
    figures: Floats = field(default_factory=_no_boxes)
    mosaics: Floats = field(default_factory=_no_boxes)  # Clusters of tiny squares.
    # Every painted area, white ones too, with its colour and its place in the drawing order.
    areas: Floats = field(default_factory=_no_boxes)
    area_colours: Floats = field(default_factory=_no_boxes)
    area_order: Indexes = field(default_factory=lambda: np.zeros(0, np.intp))
    area_is_box: Mask = field(default_factory=lambda: np.zeros(0, bool))
    curves: int = 0


def read_graphics(objects: Objects, frame: Frame) -> Graphics:
    paths = objects.of_kind(PATH)
    counts = np.array(list(map(calls.path_count, objects.handles[paths].tolist())), np.intp)
    huge = paths[counts > MANY_SEGMENTS]
    followed = (counts > 1) & (counts <= MANY_SEGMENTS)
    paths, counts = paths[followed], counts[followed]
    plots = objects.boxes(huge, frame)
    if not len(paths):
        return Graphics(figures=plots, curves=len(huge) * MANY_SEGMENTS)
    handles = objects.handles[paths].tolist()
    modes = calls.fill(calls.path_mode, (len(paths), 2), handles, dtype=np.int32, apart=True) != 0
    paint = calls.colours(calls.object_fill, handles)
    filled = modes[:, 0] & (paint[:, 3] > 0)
    stroked = modes[:, 1]
    pen = np.zeros_like(paint)
    pen[stroked] = calls.colours(calls.object_stroke, objects.handles[paths[stroked]].tolist())

    outlines = _outlines(objects, paths, counts, frame)
    owner, boxes = outlines.owner, outlines.boxes
    tinted = (filled & _shows(paint))[owner]
    mosaics, in_mosaic = _mosaics(boxes, tinted & outlines.straight)
    sides = boxes[:, 2:] - boxes[:, :2]
    thin = sides.min(axis=1) <= RULE_THICKNESS
    area = filled[owner] & ~thin & ~in_mosaic
    fills = boxes[area & tinted & outlines.straight]
    inked = _shows(pen)[owner]
    white = (stroked[owner] & ~inked) | (filled[owner] & thin & ~tinted)
    white[white] = _borders(fills, boxes[white])
    bars = (tinted | white) & thin & ~in_mosaic & (outlines.straight | (sides.max(axis=1) > LONG))
    framed = (inked | white) & outlines.straight & ~bars & ~in_mosaic
    edges = outlines.edges[framed[outlines.edge_outline]]
    drawn = (tinted | inked) & ~outlines.straight & ~bars
    return Graphics(
        rules=_as_rules(np.concatenate((boxes[bars], edges))),
        fills=fills,
        figures=np.concatenate((boxes[drawn], mosaics, plots)),
        mosaics=mosaics,
        areas=boxes[area],
        area_colours=paint[owner[area]],
        area_order=paths[owner[area]],
        area_is_box=outlines.is_box[area],
        curves=int(drawn.sum()),
    )


def _shows(colours: Floats) -> Mask:
    shows: Mask = (colours[:, :3].min(axis=1) < WHITE) & (colours[:, 3] > 0)
    return shows


def _borders(fills: Floats, white: Floats) -> Mask:
    """Which white lines can be seen, because they lie on or beside shading."""
    if not 0 < len(fills) * len(white) <= MOST_PAIRS:
        return np.zeros(len(white), bool)
    reach = RULE_THICKNESS / 2
    return np.asarray(contains(fills + np.array((-1, -1, 1, 1)) * reach, white).any(axis=0))


@dataclass(frozen=True)
class _Outlines:
    """The subpaths, each from one lift of the pen to the next."""

    owner: Indexes  # Of its path.
    boxes: Floats
    straight: Mask  # Made of horizontal and vertical lines, but for rounded corners.
    is_box: Mask  # A plain rectangle, which therefore covers all of its box.
    edges: Floats
    edge_outline: Indexes


def _outlines(objects: Objects, paths: Indexes, counts: Indexes, frame: Frame) -> _Outlines:
    owner = np.repeat(np.arange(len(paths)), counts)
    place = np.arange(len(owner)) - np.repeat(counts.cumsum() - counts, counts)
    segments = list(map(calls.path_segment, objects.handles[paths][owner].tolist(), place.tolist()))
    points = calls.fill(calls.segment_point, (len(segments), 2), segments, apart=True)
    points = frame.points(transform(points, objects.matrices(paths)[owner]))
    kinds = np.fromiter(map(calls.segment_type, segments), np.intp, len(segments))
    begins = (kinds == _MOVE) | (place == 0)
    starts, outline = np.flatnonzero(begins), begins.cumsum() - 1

    before = np.concatenate((points[:1], points[:-1]))
    steps = np.abs(points - before)
    lengths = np.where(begins, 0, steps.max(axis=1))
    level = (steps.min(axis=1) <= SLANT) & (kinds != _CURVE)
    slanted = ~level & (kinds != _CURVE) & (lengths > RULE_THICKNESS)
    total = np.add.reduceat(lengths, starts)
    straight = np.add.reduceat(lengths * level, starts) >= ROUNDED * total
    straight &= ~np.logical_or.reduceat(slanted, starts)
    boxes = spans(points, starts)
    is_box = straight & (total <= 2.02 * (boxes[:, 2:] - boxes[:, :2]).sum(axis=1))
    is_edge = level & (lengths > 0)
    edges = ordered(np.concatenate((before[is_edge], points[is_edge]), axis=1))
    return _Outlines(owner[starts], boxes, straight, is_box, edges, outline[is_edge])


def _as_rules(boxes: Floats) -> Floats:
    """Collapse each thin box onto its middle line."""
    sides = boxes[:, 2:] - boxes[:, :2]
    across = np.stack((sides[:, 0] < sides[:, 1], sides[:, 0] >= sides[:, 1]), axis=1)
    middle = (boxes[:, :2] + boxes[:, 2:]) / 2
    rules = np.where(np.tile(across, 2), np.tile(middle, 2), boxes)
    longest = sides.max(axis=1)
    return np.asarray(rules[(longest >= RULE_LENGTH) & (longest >= 1.5 * sides.min(axis=1))])


def _mosaics(boxes: Floats, solid: Mask) -> tuple[Floats, Mask]:
    """Square clusters of little rectangles drawn one after another, as a QR code is."""
    member = np.zeros(len(boxes), bool)
    sides = boxes[:, 2:] - boxes[:, :2]
    small = np.flatnonzero(
        solid & (sides.min(axis=1) <= MODULE) & (sides.max(axis=1) <= 20 * MODULE)
    )
    if len(small) < MODULES:
        return _no_boxes(), member
    jumps = np.abs(np.diff(boxes[small, :2], axis=0))
    breaks = np.flatnonzero((jumps.min(axis=1) > 2 * MODULE) | (jumps.max(axis=1) > 40 * MODULE))
    found = []
    for run in np.split(small, breaks + 1):
        if len(run) >= MODULES:
            box = spans(boxes[run], np.zeros(1, np.intp))[0]
            width, height = box[2:] - box[:2]
            inked = sides[run].prod(axis=1).sum()
            if 0.8 * width < height < 1.25 * width and 0.3 < inked / (width * height) < 0.8:
                member[run] = True
                found.append(box)
    return np.array(found).reshape(-1, 4), member
