/** A report or image that is missing, damaged, too large or of an unknown kind. */
export class ReportError extends Error {
  override readonly name = 'ReportError';
}

/** A file's name without its folder. Reports of builds without debug information have no places. */
export interface Place {
  file: string | undefined;
  line: number;
}

export interface VendorLoop {
  /** The loop's own line comes first. */
  places: Place[];
  depth: number;
  state: 'pipelined' | 'not pipelined' | 'unrolled' | 'auto-unrolled' | 'coalesced';
  ii: number | undefined;
  innermost: boolean;
  hasSerialRegion: boolean;
  /** In an NDRange kernel: the most work-items inside the loop. */
  threadCapacity: number | undefined;
  /** The report's own summary. */
  cause: string;
}

/** A load/store unit for global or constant memory. */
export interface VendorUnit {
  place: Place | undefined;
  direction: 'read' | 'write';
  /** Such as `burst-coalesced` or `semi-streaming`. */
  kind: string;
  widthBytes: number;
  aligned: boolean;
  /** Undefined where the report does not say. */
  cached: boolean | undefined;
  writeAck: boolean | undefined;
  latencyCycles: number | undefined;
}

export interface VendorArea {
  alms: number;
  ramBlocks: number;
  dsps: number;
}

export interface VendorKernel {
  name: string;
  style: 'ndrange' | 'single-work-item' | undefined;
  loops: VendorLoop[];
  units: VendorUnit[];
  /** The compiler's estimate. */
  estimate: VendorArea | undefined;
  /** Quartus's result. */
  fitted: VendorArea | undefined;
}

export interface VendorSource {
  name: string;
  text: string;
}

/** What the vendor's compiler, and Quartus if it has run, say about one build. */
export interface VendorReport {
  release: number | undefined;
  /** Such as `Arria 10`. */
  family: string | undefined;
  board: string | undefined;
  boardSpec: string | undefined;
  /** The chip's RAM blocks, and the board's own logic, as the compiler takes them to be. */
  chipRamBlocks: number | undefined;
  boardArea: VendorArea | undefined;
  /** The compiler's command line. */
  command: string;
  sources: VendorSource[];
  kernels: VendorKernel[];
  estimate: VendorArea | undefined;
  fitted: VendorArea | undefined;
  clockMhz: number | undefined;
}

/** A build's files, parsed but not yet interpreted. */
export interface ReportParts {
  /** By the name of the vendor's JSON file, such as `loops`. */
  data: Map<string, unknown>;
  quartusSummary?: string;
  /** The text sections of an image, by their name after `.acl.`. */
  sections?: Map<string, string>;
}
