import { CLError } from '../../runtime/error.js';
import type { Handle } from '../../runtime/handles.js';
import type { Host } from '../host.js';
import { type Room, wordsAt } from '../protocol/parameters.js';
import { WORD_BYTES } from '../protocol/wire.js';

const MAX_PROPERTIES = 64;

/** The names and values of a list that ends at a name of 0. NULL gives null. */
export function propertiesAt(host: Host, address: number): [name: number, value: number][] | null {
  if (address === 0) return null;
  const properties: [number, number][] = [];
  for (let next = address; properties.length < MAX_PROPERTIES; next += 2 * WORD_BYTES) {
    const [name] = wordsAt(host, next, 1);
    if (name === 0) return properties;
    properties.push([name, wordsAt(host, next + WORD_BYTES, 1)[0]]);
  }
  throw new CLError('CL_INVALID_PROPERTY', `the properties have no terminating 0 after ${MAX_PROPERTIES} entries`);
}

/** Stores as many of the objects as there is room for, and how many there are. */
export function storeHandles(host: Host, objects: readonly Handle[], room: Room): void {
  objects.forEach((object, index) => {
    const address = host.handles.addressOf(object);
    if (room.address !== 0 && index < room.size) host.connection.storeWord(room.address + index * WORD_BYTES, address);
  });
  host.connection.storeInt(room.neededAddress, objects.length);
}

/** The runtime takes null for "every device", where C has an empty list. */
export function orNull<Item>(items: Item[]): Item[] | null {
  return items.length > 0 ? items : null;
}
