/** Channels that are drawn in one row. */
export interface Row {
  name: string;
  channels: number[];
}

const AXIS = /^(.+?)(?:[\s_.-]+[wxyzWXYZ]|(?<=[a-z])[WXYZ]|(?<=^[agm])[xyz])$/;

/** Neighbours such as palm_x, palm_y and palm_z share a row, so that a hand's 60 channels take 20. */
export function groupChannels(names: string[], shown: number[]): Row[] {
  const rows: (Row & { stem?: string })[] = [];
  for (const channel of shown) {
    const name = names[channel] ?? "";
    const stem = AXIS.exec(name)?.[1];
    const last = rows.at(-1);
    if (stem && last?.stem === stem && last.channels.length < 4) {
      last.name = stem;
      last.channels.push(channel);
    } else {
      rows.push({ name, stem, channels: [channel] });
    }
  }
  return rows;
}

/** The channels whose names hold any of the words. All of them if none does. */
export function findChannels(names: string[], query: string): number[] {
  const words = query.toLowerCase().match(/[^\s,]+/g) ?? [];
  const all = names.map((_, channel) => channel);
  const found = all.filter((channel) => words.some((word) => names[channel]?.toLowerCase().includes(word)));
  return found.length ? found : all;
}
