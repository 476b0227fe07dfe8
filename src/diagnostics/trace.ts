import type { Diagnostics } from './diagnostics.js';
import type { SpanData, SpanLabel } from './report/data.js';
import { packRows } from './rows.js';
import { historyNotes, runTimeline } from './timeline.js';

const MAX_ROWS = 256;

function metadata(name: string, pid: number, tid: number, args: object): object {
  return { ph: 'M', name, pid, tid, args };
}

function slice([, start, end, queued, submit]: SpanData, label: SpanLabel, pid: number, tid: number): object {
  const stamps = queued === undefined ? {} : { queuedNs: queued, submitNs: submit, startNs: start, endNs: end };
  const args = { ...stamps, detail: label.detail || undefined };
  return { ph: 'X', name: label.name, cat: label.kind, pid, tid, ts: start / 1000, dur: (end - start) / 1000, args };
}

/** One runtime as one process of the Trace Event Format, whose times are microseconds. */
export function* traceEvents(diagnostics: Diagnostics, name: string, pid: number): Generator<object> {
  const { labels, tracks } = runTimeline(diagnostics);
  yield metadata('process_name', pid, 0, { name });
  for (const note of historyNotes(diagnostics)) yield metadata('process_labels', pid, 0, { labels: note });
  let tid = 0;
  for (const track of tracks) {
    // Viewers drop slices that overlap on one thread, as those of an out-of-order queue can.
    for (const [row, spans] of packRows(track.spans, ([, start]) => start, MAX_ROWS).entries()) {
      yield metadata('thread_name', pid, ++tid, { name: row === 0 ? track.name : `${track.name} (${row + 1})` });
      yield metadata('thread_sort_index', pid, tid, { sort_index: tid });
      for (const span of spans) yield slice(span, labels[span[0]], pid, tid);
    }
  }
}
