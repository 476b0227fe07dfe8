import { CLError } from '../../runtime/error.js';
import type { Buffer } from '../../runtime/objects/buffer.js';
import { linearRectangle, type Rectangle, rectangleEnd } from '../../runtime/rectangle.js';
import { checkedSize, shown } from '../arguments.js';
import type { Coordinates } from '../types.js';

export function requireWithin(buffer: Buffer, rectangle: Rectangle): Rectangle {
  const end = rectangleEnd(rectangle);
  if (end <= buffer.size) return rectangle;
  throw new CLError(
    'CL_INVALID_VALUE',
    `bytes ${rectangle.offset} to ${end} go past the ${buffer.size} bytes of ${buffer}`,
  );
}

export function checkedRange(buffer: Buffer, offset: unknown, size: unknown): Rectangle {
  const rectangle = linearRectangle(checkedSize('the offset', offset), checkedSize('the size', size));
  if (rectangle.rowBytes === 0) throw new CLError('CL_INVALID_VALUE', 'the size cannot be 0');
  return requireWithin(buffer, rectangle);
}

function checkedCoordinates(what: string, given: Coordinates): number[] {
  if (given?.length !== 3) throw new CLError('CL_INVALID_VALUE', `${what} must be three numbers, not ${shown(given)}`);
  return Array.from(given, (value) => checkedSize(`each part of ${what}`, value));
}

/** A pitch of 0 stands for no gaps. */
export function checkedRectangle(
  origin: Coordinates,
  shape: Coordinates,
  rowPitchOrZero: number,
  slicePitchOrZero: number,
): Rectangle {
  const [x, y, z] = checkedCoordinates('an origin', origin);
  const [rowBytes, rows, slices] = checkedCoordinates('the region', shape);
  if (rowBytes * rows * slices === 0)
    throw new CLError('CL_INVALID_VALUE', `the region ${rowBytes} x ${rows} x ${slices} is empty`);
  const rowPitch = checkedSize('a row pitch', rowPitchOrZero) || rowBytes;
  if (rowPitch < rowBytes)
    throw new CLError('CL_INVALID_VALUE', `the row pitch ${rowPitch} is below a row's ${rowBytes} bytes`);
  const slicePitch = checkedSize('a slice pitch', slicePitchOrZero) || rows * rowPitch;
  if (slicePitch < rows * rowPitch || slicePitch % rowPitch !== 0)
    throw new CLError(
      'CL_INVALID_VALUE',
      `the slice pitch ${slicePitch} must be a multiple of the row pitch ${rowPitch}, and at least ${rows} times it`,
    );
  return { offset: z * slicePitch + y * rowPitch + x, rowBytes, rows, slices, rowPitch, slicePitch };
}
