// Where things are on the timeline, for painting and for the pointer alike.
import { computed } from "@preact/signals";
import { isShared, page } from "../page";
import type { Gesture, Item, Span } from "../sheet/types";
import { findChannels, groupChannels, type Row } from "../signal/channels";
import { allSuggestions, channelQuery, events, showsHeatMap, suggestions } from "../state";
import { lengthOf, view } from "../viewport";

export const GUTTER = 108;
export const RULER = 26;
export const COVERAGE = 8;

/** A gesture in a lane. Those that overlap share its height: this one has the `level`th of `levels` parts. */
export interface Block {
  value: Gesture;
  item?: Item<"event"> | Item<"suggestion">;
  level: number;
  levels: number;
  /** When the next one in the lane starts. */
  nextStart?: number;
}

export interface Lane {
  kind: "event" | "suggestion" | "other";
  name: string;
  top: number;
  height: number;
  blocks: Block[];
}

function stack(sorted: Pick<Block, "value" | "item">[]): Block[] {
  const blocks: Block[] = [];
  let [ends, first] = [[] as number[], 0];
  const closeCluster = () => {
    for (const block of blocks.slice(first)) block.levels = ends.length;
    [ends, first] = [[], blocks.length];
  };
  for (const [at, block] of sorted.entries()) {
    if (ends.every((end) => end <= block.value.start)) closeCluster();
    const free = ends.findIndex((end) => end <= block.value.start);
    const level = free >= 0 ? free : Math.min(ends.length, 3);
    ends[level] = Math.max(ends[level] ?? 0, block.value.end);
    blocks.push({ ...block, level, levels: 1, nextStart: sorted[at + 1]?.value.start });
  }
  closeCluster();
  return blocks;
}

const others = page.lanes.map(({ name, events }) => ({ name, blocks: stack(events.map((value) => ({ value }))) }));

export const lanes = computed((): Lane[] => {
  const blocksOf = (items: NonNullable<Block["item"]>[]) => stack(items.map((item) => ({ item, value: item.value })));
  const listed: Omit<Lane, "top">[] = [{ kind: "event", name: "Events", height: 40, blocks: blocksOf(events.value) }];
  if (isShared && allSuggestions.value.length) {
    const name = page.mode === "settle" ? "To decide" : "Suggestions";
    listed.push({ kind: "suggestion", name, height: 34, blocks: blocksOf(suggestions.value) });
  }
  for (const lane of others) listed.push({ kind: "other", height: others.length > 6 ? 18 : 28, ...lane });
  let top = RULER + COVERAGE;
  return listed.map((lane) => {
    top += lane.height;
    return { ...lane, top: top - lane.height };
  });
});

export const signalsTop = computed(() => lanes.value.reduce((top, lane) => top + lane.height, RULER + COVERAGE + 1));

export const rows = computed((): Row[] => {
  const names = page.recording.channels;
  const shown = findChannels(names, channelQuery.value);
  const apart = shown.map((channel) => ({ name: names[channel] ?? "", channels: [channel] }));
  return shown.length <= (showsHeatMap.value ? 40 : 24) ? apart : groupChannels(names, shown);
});

/** A few channels do not stretch over the whole height. */
export function rowHeightIn(height: number): number {
  return Math.min((height - signalsTop.value) / rows.value.length, 180);
}

/** From this height on, a row of one channel has its value under its name. */
export const ROOM_FOR_VALUE = 32;

export interface Scale {
  toX: (time: number) => number;
  toTime: (x: number) => number;
}

export function scaleOf(width: number, span: Span = view.value): Scale {
  const perSecond = Math.max(1, width - GUTTER) / lengthOf(span);
  return {
    toX: (time) => GUTTER + (time - span.start) * perSecond,
    toTime: (x) => span.start + (x - GUTTER) / perSecond,
  };
}

export function bandOf(lane: Lane, { level, levels }: Block): { top: number; height: number } {
  const margin = lane.height > 20 ? 4 : 2;
  const share = (lane.height - 2 * margin) / levels;
  return { top: lane.top + margin + level * share, height: share - (levels > 1 ? 1 : 0) };
}

/** Two people rarely get the same one, and each has the same on every screen. */
export function colourOfPerson(name: string): number {
  const STRONG = [0, 5, 7, 9, 12, 13, 15];
  return STRONG[[...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 7) % STRONG.length] ?? 0;
}
