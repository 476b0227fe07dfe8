import assert from 'node:assert/strict';
import cl from 'fpgacl';
import { sourceOfKernel } from './cases.js';
import { median, openBoard, timed } from './hosts.js';

const LAUNCHES = 200_000;
const CHANNEL_ITEMS = 2 ** 22;

const perSecond = (rate) => `${Number(rate.toPrecision(3)).toLocaleString('en')}/s`;
const medianRate = (count, action) => count / (median(Array.from({ length: 5 }, () => timed(action))) / 1000);

export function tinyLauncher() {
  const board = openBoard(sourceOfKernel('tiny'));
  const kernel = board.kernelOf('tiny', board.bufferOf(new Int32Array(1)));
  const launch = (times) => {
    for (let done = 0; done < times; done++) {
      const event = cl.clEnqueueTask(board.queue, kernel);
      cl.clWaitForEvents([event]);
      cl.clReleaseEvent(event);
    }
  };
  return { ...board, kernel, launch };
}

function launchesFromTypeScript() {
  const { runtime, launch } = tinyLauncher();
  const rate = medianRate(LAUNCHES, () => launch(LAUNCHES));
  runtime.dispose();
  return rate;
}

function channelItems(depth) {
  const board = openBoard(`
    #pragma OPENCL EXTENSION cl_intel_channels : enable
    channel int stream __attribute__((depth(${depth})));
    kernel void producer(int n) { for (int i = 0; i < n; i++) write_channel_intel(stream, i); }
    kernel void consumer(global int *out, int n) { for (int i = 0; i < n; i++) out[i] = read_channel_intel(stream); }`);
  const items = new Int32Array(CHANNEL_ITEMS);
  const buffer = board.bufferOf(items);
  const stages = [board.kernelOf('producer', CHANNEL_ITEMS), board.kernelOf('consumer', buffer, CHANNEL_ITEMS)];
  const queues = stages.map(() => board.newQueue());
  const rate = medianRate(CHANNEL_ITEMS, () =>
    cl.clWaitForEvents(stages.map((stage, index) => cl.clEnqueueTask(queues[index], stage))),
  );
  cl.clEnqueueReadBuffer(board.queue, buffer, true, 0, items.byteLength, items);
  assert.ok(items.every((item, index) => item === index));
  board.runtime.dispose();
  return rate;
}

export function rates() {
  return {
    head: ['Measure', 'Rate'],
    rows: [
      ['Tiny launches from TypeScript, each waited for', perSecond(launchesFromTypeScript())],
      ...[64, 16, 0].map((depth) => [`Channel items, depth ${depth}`, perSecond(channelItems(depth))]),
    ],
  };
}
