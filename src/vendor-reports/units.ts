import { groupBy } from '../support/collections.js';
import { asList, asNode, asNumber, asText, childrenOf, descendantsOf, type Node, placesOf, textsOf } from './nodes.js';
import type { VendorUnit } from './types.js';

const KINDS = /burst|semi-streaming|streaming|prefetching|simple|pipelined|atomic/;
const CACHING_KINDS = ['burst-coalesced', 'semi-streaming'];
/** Few releases name write-ack, but a store without it is scheduled at up to 4 cycles, or at this on Stratix 10. */
const UNWAITED_STORE_CYCLES = 64;

/** Before 16.1 a kernel is a named container. */
export function kernelsInViewer(viewer: Node): Node[] {
  return childrenOf(viewer).filter(({ type, name }) => (type === 'kernel' || type === 'container') && name);
}

/** The ids of the accesses that are joined to a memory outside the chip. */
function findOffChip(viewer: Node): Set<unknown> {
  const nodes = descendantsOf(viewer);
  const memories = nodes.filter(({ type, name }) => type === 'memtype' && /Global|Constant/i.test(asText(name)));
  const ids = new Set(memories.flatMap(descendantsOf).map(({ id, id2 }) => id ?? id2));
  const links = [...asList(viewer.links), ...nodes.flatMap(({ edges }) => asList(edges))].map(asNode);
  return new Set(links.flatMap(({ from, to }) => (ids.has(from) ? [to] : ids.has(to) ? [from] : [])));
}

/** What the area report says of the loads and stores of each line. Many releases name caches only there. */
function describeLines(kernelArea: Node | undefined): Map<string, { text: string }[]> {
  const described = descendantsOf(kernelArea ?? {}).flatMap((line) =>
    childrenOf(line)
      .filter(({ name }) => name === 'Load' || name === 'Store')
      .map((access) => ({ key: `${access.name} ${placesOf(line).at(-1)?.line}`, text: textsOf(access).join(' ') })),
  );
  return groupBy(described, ({ key }) => key);
}

/** The units in `mav.json`, by kernel. `areas` has each kernel's node of `area.json`. */
export function readUnits(viewer: Node, areas: Map<string, Node>): Map<string, VendorUnit[]> {
  const offChip = findOffChip(viewer);
  const unitsOf = (kernel: Node): VendorUnit[] => {
    const lines = describeLines(areas.get(asText(kernel.name)));
    return descendantsOf(kernel).flatMap((node): VendorUnit[] => {
      if (node.type !== 'inst' || (node.name !== 'Load' && node.name !== 'Store')) return [];
      const table = asNode(asList(node.details)[0] ?? node.details);
      const type = asText(table.Type).toLowerCase();
      const kind = KINDS.exec(type)?.[0].replace('burst', 'burst-coalesced');
      if (!kind || (kind === 'pipelined' && !offChip.has(node.id ?? node.id2))) return [];
      const place = placesOf(node).at(-1);
      const texts = lines.get(`${node.name} ${place?.line}`)?.map(({ text }) => text);
      const says = (pattern: RegExp): boolean | undefined =>
        pattern.test(type) || texts?.some((text) => pattern.test(text));
      const latencyCycles = asNumber(table.Latency);
      const isLoad = node.name === 'Load';
      return [
        {
          place,
          direction: isLoad ? 'read' : 'write',
          kind,
          widthBytes: (asNumber(table.Width) ?? 0) / 8,
          aligned: !type.includes('non-aligned'),
          cached: isLoad ? CACHING_KINDS.includes(kind) && says(/cached|with a private/) : undefined,
          writeAck: isLoad || !latencyCycles ? undefined : latencyCycles > 4 && latencyCycles !== UNWAITED_STORE_CYCLES,
          latencyCycles,
        },
      ];
    });
  };
  return new Map(kernelsInViewer(viewer).map((kernel) => [asText(kernel.name), unitsOf(kernel)]));
}
