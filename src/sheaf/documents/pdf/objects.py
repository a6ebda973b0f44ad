"""The things drawn on a PDF page, with forms (reusable groups) opened out."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from sheaf.documents.pdf import calls
from sheaf.documents.pdf.calls import Floats, Indexes
from sheaf.documents.pdf.frame import Frame, compose, transform

TEXT, PATH, IMAGE, SHADING, FORM = 1, 2, 3, 4, 5
_IDENTITY = np.array((1.0, 0, 0, 1, 0, 0))


@dataclass(frozen=True)
class Form:
    handle: int
    start: int  # Its objects, those of its own forms included.
    stop: int
    outer: Floats


@dataclass(frozen=True)
class Objects:
    """In drawing order, so an object covers those with a lower index."""

    handles: Indexes
    kinds: Indexes
    outer: Floats  # For each, the matrix from its form's space to the page's.
    forms: list[Form]

    def of_kind(self, kind: int) -> Indexes:
        return np.flatnonzero(self.kinds == kind)

    def matrices(self, which: Indexes) -> Floats:
        own = calls.fill(calls.object_matrix, (len(which), 6), self.handles[which].tolist())
        return compose(own, self.outer[which])

    def boxes(self, which: Indexes, frame: Frame) -> Floats:
        if not len(which):
            return np.zeros((0, 4))
        handles, outer = self.handles[which].tolist(), self.outer[which]
        bounds = calls.fill(calls.object_bounds, (len(which), 4), handles, apart=True)
        corners = transform(bounds[:, :2], outer), transform(bounds[:, 2:], outer)
        return frame.boxes(np.concatenate(corners, axis=1))


def list_objects(page: Any) -> Objects:
    count = pdfium.FPDFPage_CountObjects(page)
    top = list(map(calls.page_object, repeat(calls.address(page)), range(count)))
    forms: list[Form] = []
    runs = _open_forms(top, _IDENTITY, forms, 0)
    return Objects(
        np.array([handle for handles, _, _ in runs for handle in handles], np.intp),
        np.array([kind for _, kinds, _ in runs for kind in kinds], np.intp),
        np.repeat([matrix for _, _, matrix in runs], [len(run[0]) for run in runs], axis=0),
        forms,
    )


def _open_forms(
    handles: list[int], matrix: Floats, forms: list[Form], before: int
) -> list[tuple[list[int], list[int], Floats]]:
    """Runs of handles, with their kinds and their matrix. PDFium bounds the nesting."""
    kinds = list(map(calls.object_type, handles))
    runs, start = [], 0
    for _ in range(kinds.count(FORM)):
        index = kinds.index(FORM, start)
        runs.append((handles[start:index], kinds[start:index], matrix))
        form = handles[index]
        inner = list(map(calls.form_object, repeat(form), range(calls.form_count(form))))
        own = calls.fill(calls.object_matrix, (1, 6), [form])
        first = before + index - start
        opened = _open_forms(inner, compose(own, matrix)[0], forms, first)
        before = first + sum(len(run[0]) for run in opened)
        forms.append(Form(form, first, before, matrix))
        runs += opened
        start = index + 1
    return [*runs, (handles[start:], kinds[start:], matrix)]
