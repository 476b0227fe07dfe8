import { ReportError } from './types.js';

const ELF_32_LITTLE_ENDIAN = Buffer.from('\x7fELF\x01\x01', 'latin1');
const PREFIX = '.acl.';
const MAX_SECTIONS = 4096;
const MAX_NAME_BYTES = 256;

export function isVendorImage(bytes: Buffer): boolean {
  return bytes.subarray(0, ELF_32_LITTLE_ENDIAN.length).equals(ELF_32_LITTLE_ENDIAN);
}

/** The sections of the vendor's `.aoco` or `.aocx`, a 32-bit ELF file, by their name after `.acl.`. */
export function readSections(image: Buffer): Map<string, Buffer> {
  const slice = (start: number, length: number): Buffer => {
    if (start + length > image.length)
      throw new ReportError(`the image is damaged or cut short at ${image.length} bytes`);
    return image.subarray(start, start + length);
  };
  const header = slice(0, 52);
  const [tableAt, entryBytes, count] = [header.readUInt32LE(32), header.readUInt16LE(46), header.readUInt16LE(48)];
  if (count > MAX_SECTIONS) throw new ReportError(`the image has ${count} sections, and the limit is ${MAX_SECTIONS}`);
  const entry = (index: number): Buffer => slice(tableAt + index * entryBytes, 24);
  const contents = (index: number): Buffer => slice(entry(index).readUInt32LE(16), entry(index).readUInt32LE(20));
  const names = contents(header.readUInt16LE(50));
  const sections = new Map<string, Buffer>();
  for (let index = 0; index < count; index++) {
    const nameAt = entry(index).readUInt32LE(0);
    const [name] = names.toString('latin1', nameAt, nameAt + MAX_NAME_BYTES).split('\0');
    if (name.startsWith(PREFIX)) sections.set(name.slice(PREFIX.length), contents(index));
  }
  return sections;
}
