export interface Place {
  row: number;
  column: number;
}

/** `at` is the cell in use; the selection reaches from it to `to`. */
export interface Selected {
  at: Place;
  to: Place;
}

/** Inclusive on every side. */
export interface Range {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export const only = (at: Place): Selected => ({ at, to: at });

export const rangeOf = ({ at, to }: Selected): Range => ({
  top: Math.min(at.row, to.row),
  left: Math.min(at.column, to.column),
  bottom: Math.max(at.row, to.row),
  right: Math.max(at.column, to.column),
});

export const holds = ({ top, left, bottom, right }: Range, { row, column }: Place) =>
  top <= row && row <= bottom && left <= column && column <= right;

/** The merge that holds a place, or else that one cell. */
export const extent = (place: Place, merges: Range[]) =>
  merges.find((merge) => holds(merge, place)) ?? rangeOf(only(place));

export function corner(place: Place, merges: Range[]): Place {
  const { top, left } = extent(place, merges);
  return { row: top, column: left };
}
