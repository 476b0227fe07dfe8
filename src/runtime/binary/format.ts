import { createHash } from 'node:crypto';

/**
 * The `.aocx` format, little-endian:
 *
 *   8 bytes   the signature
 *   4 bytes   the format's version
 *   4 bytes   the length of the contents
 *   32 bytes  their SHA-256
 *   the contents, as JSON in UTF-8
 *
 * The design and the WebAssembly are derived again on each load, so an image outlives changes to the model.
 */
const SIGNATURE = Buffer.from('\x89FPGACL\n', 'latin1');
const ELF_SIGNATURE = Buffer.from('\x7fELF', 'latin1');
const VERSION = 1;
const VERSION_AT = 8;
const LENGTH_AT = 12;
const CHECKSUM_AT = 16;
const CONTENTS_AT = 48;

const BINARY_KINDS = ['executable', 'object', 'library'] as const;
export type BinaryKind = (typeof BINARY_KINDS)[number];

export interface ImageContents {
  kind: BinaryKind;
  /** The board's name, such as `de5net_a7`. */
  board: string;
  /** The build options, as `clBuildProgram` takes them. Those that shape the hardware are read again on load. */
  options: string;
  source: string;
  /** The file name that the IR's locations give for `source`. */
  sourceName: string;
  ir: string;
}

/** Bytes that cannot be loaded as an image. The message says what to do. */
export class ImageError extends Error {
  override readonly name = 'ImageError';
}

function checksum(bytes: Uint8Array): Buffer {
  return createHash('sha256').update(bytes).digest();
}

export function encodeImage({ kind, board, options, source, sourceName, ir }: ImageContents): Uint8Array {
  const contents = Buffer.from(JSON.stringify({ kind, board, options, source, sourceName, ir }));
  const image = Buffer.alloc(CONTENTS_AT + contents.length);
  image.set(SIGNATURE);
  image.writeUInt32LE(VERSION, VERSION_AT);
  image.writeUInt32LE(contents.length, LENGTH_AT);
  image.set(checksum(contents), CHECKSUM_AT);
  image.set(contents, CONTENTS_AT);
  return new Uint8Array(image.buffer, image.byteOffset, image.length);
}

/** Reads an image that was made for `board`. Throws `ImageError`. */
export function decodeImage(bytes: Uint8Array, board: string, checksBoard = true): ImageContents {
  const image = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const refusal = (problem: string, otherWay = ''): ImageError =>
    new ImageError(`${problem}. Build it from source with "fpgacl aoc KERNEL.cl -board=${board}"${otherWay}`);
  const startsWith = (signature: Buffer): boolean => image.subarray(0, signature.length).equals(signature);

  if (startsWith(ELF_SIGNATURE))
    throw refusal("the binary is an ELF file, as the vendor's bitstreams are, and fpgacl cannot run a bitstream");
  if (!startsWith(SIGNATURE)) throw refusal(`the binary (${image.length} bytes) is not an fpgacl image`);
  if (image.length < CONTENTS_AT) throw refusal(`the image is cut short at ${image.length} bytes`);
  const version = image.readUInt32LE(VERSION_AT);
  if (version !== VERSION)
    throw refusal(`the image has format version ${version}, and this fpgacl reads ${VERSION}`, ', or update fpgacl');
  const length = CONTENTS_AT + image.readUInt32LE(LENGTH_AT);
  if (image.length < length) throw refusal(`the image is cut short at ${image.length} of its ${length} bytes`);

  // Hosts often pass a terminating zero as well, so bytes past the stated length are left alone.
  const stored = image.subarray(CONTENTS_AT, length);
  const contents = checksum(stored).equals(image.subarray(CHECKSUM_AT, CONTENTS_AT)) ? parse(stored) : undefined;
  if (!contents) throw refusal('the image is damaged');
  if (checksBoard && contents.board !== board)
    throw refusal(
      `the image is for the board ${contents.board}, and the device is a ${board}`,
      `, or choose its board with "--board ${contents.board}" or FPGACL_BOARD`,
    );
  return contents;
}

function parse(stored: Buffer): ImageContents | undefined {
  try {
    const { kind, board, options, source, sourceName, ir } = JSON.parse(stored.toString());
    const texts = { board, options, source, sourceName, ir };
    const valid = BINARY_KINDS.includes(kind) && Object.values(texts).every((text) => typeof text === 'string');
    return valid ? { kind, ...texts } : undefined;
  } catch {
    return undefined;
  }
}
