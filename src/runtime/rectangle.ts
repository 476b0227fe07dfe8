/** Bytes laid out as slices of rows. A plain range is one row. */
export interface Rectangle {
  readonly offset: number;
  readonly rowBytes: number;
  readonly rows: number;
  readonly slices: number;
  readonly rowPitch: number;
  readonly slicePitch: number;
}

export function linearRectangle(offset: number, size: number): Rectangle {
  return { offset, rowBytes: size, rows: 1, slices: 1, rowPitch: size, slicePitch: size };
}

export function rectangleBytes({ rowBytes, rows, slices }: Rectangle): number {
  return rowBytes * rows * slices;
}

/** The offset just past the last byte. */
export function rectangleEnd(rectangle: Rectangle): number {
  return rowStart(rectangle, rectangle.rows * rectangle.slices - 1) + rectangle.rowBytes;
}

/** Where a row starts, counting rows through all slices. */
export function rowStart({ offset, rows, rowPitch, slicePitch }: Rectangle, row: number): number {
  return offset + Math.floor(row / rows) * slicePitch + (row % rows) * rowPitch;
}

/** Whether two rectangles share a byte, when the second is moved up by `shift`. */
export function rectanglesOverlap(first: Rectangle, second: Rectangle, shift = 0): boolean {
  let firstRow = 0;
  let secondRow = 0;
  while (firstRow < first.rows * first.slices && secondRow < second.rows * second.slices) {
    const firstStart = rowStart(first, firstRow);
    const secondStart = rowStart(second, secondRow) + shift;
    if (firstStart + first.rowBytes <= secondStart) firstRow++;
    else if (secondStart + second.rowBytes <= firstStart) secondRow++;
    else return true;
  }
  return false;
}

/** The two rectangles have the same rows and slices, but pitches of their own. */
export function copyRectangle(source: Uint8Array, from: Rectangle, target: Uint8Array, to: Rectangle): void {
  for (let row = 0; row < from.rows * from.slices; row++) {
    const start = rowStart(from, row);
    target.set(source.subarray(start, start + from.rowBytes), rowStart(to, row));
  }
}

/** The same shape from offset 0, with no gaps. */
export function packedRectangle({ rowBytes, rows, slices }: Rectangle): Rectangle {
  return { offset: 0, rowBytes, rows, slices, rowPitch: rowBytes, slicePitch: rowBytes * rows };
}
