/** Names from the parts of OpenCL C that are left out. Clang knows none of them, and would blame a missing declaration. */
const FEATURES: [names: RegExp, feature: string][] = [
  [
    /^(?:enqueue_kernel|enqueue_marker|get_default_queue|queue_t|clk_event_t|ndrange_(?:t|[123]D))$/,
    'device-side enqueue',
  ],
  [/^work_group_(?:all|any|barrier|broadcast|(?:reduce|scan_inclusive|scan_exclusive)_\w+)$/, 'work-group functions'],
  [/^(?:sub_group_\w+|get_(?:max_|num_)?sub_group\w+)$/, 'sub-groups'],
  [
    /^(?:atomic_(?:u?int|u?long|float|flag|init|load|store|exchange|fetch_|compare_)|memory_(?:order|scope))/,
    'C11 atomics',
  ],
  [/^(?:to_(?:global|local|private)|get_fence)$/, 'the generic address space'],
  [
    /^(?:(?:work_group_)?(?:reserve|commit)_(?:read|write)_pipe|reserve_id_t|get_pipe_\w+_packets)$/,
    'pipe reservations and queries',
  ],
];
const UNKNOWN_NAME = /error: (?:use of undeclared identifier|unknown type name|call to undeclared function) '(\w+)'.*/g;
const BLOCKS = /error: blocks support disabled.*/g;

/** Rewords clang's errors about those parts. */
export function nameUnsupportedFeatures(messages: string): string {
  return messages
    .replace(BLOCKS, "error: OpenCL 2.0's blocks are not supported")
    .replace(UNKNOWN_NAME, (whole, name) => {
      const feature = FEATURES.find(([names]) => names.test(name))?.[1];
      return feature ? `error: '${name}' is not supported: fpgacl leaves out ${feature} (OpenCL 2.0)` : whole;
    });
}
