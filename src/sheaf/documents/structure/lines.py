"""Words to lines."""

from collections.abc import Sequence

from sheaf.documents.model import Line, Word
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box


def words_to_lines(words: Sequence[Word], tolerances: Tolerances) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda w: w.top + w.bottom):
        if rows and (word.top + word.bottom) / 2 < rows[-1][0].bottom:
            rows[-1].append(word)
        else:
            rows.append([word])
    runs: list[list[Word]] = []
    for row in rows:
        edge = float("-inf")
        for word in sorted(row, key=lambda w: w.x0):
            if word.x0 - edge > tolerances.word_gap * word.size:
                runs.append([])
            runs[-1].append(word)
            edge = word.x1
    return [
        Line(
            " ".join(w.text for w in run),
            Box(run[0].x0, min(w.top for w in run), run[-1].x1, max(w.bottom for w in run)),
            tuple(run),
        )
        for run in runs
    ]
