import { join } from 'node:path';

/** The built driver and its tools, where the vendor's Makefiles look for them in the vendor's SDK. */
export interface SdkLayout {
  root: string;
  /** Has `aoc` and `aocl`. */
  commands: string;
  headers: string;
  /** An empty board support package, for build files that name one. */
  boardPackage: string;
  driver: string;
  virtualClock: string;
  socketsAddon: string;
}

export function sdkLayout(root: string): SdkLayout {
  return {
    root,
    commands: join(root, 'bin'),
    headers: join(root, 'host', 'include'),
    boardPackage: join(root, 'board'),
    driver: join(root, 'host', 'linux64', 'lib', 'libOpenCL.so.1'),
    virtualClock: join(root, 'preload', 'libfpgacl-clock.so'),
    socketsAddon: join(root, 'sockets.node'),
  };
}
