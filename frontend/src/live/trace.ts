/** The latest rows of a stream, in a ring of fixed size. */
export class Trace {
  private readonly times: Float64Array;
  private readonly values: Float32Array;
  private added = 0;

  constructor(
    readonly width: number,
    private readonly capacity = 3000,
  ) {
    this.times = new Float64Array(capacity);
    this.values = new Float32Array(capacity * width);
  }

  get length(): number {
    return Math.min(this.added, this.capacity);
  }

  get newest(): number {
    return this.length ? this.time(this.length - 1) : 0;
  }

  add(times: number[], rows: (number | null)[][]): void {
    for (const [index, row] of rows.entries()) {
      if (row.length !== this.width) continue; // the description of a new device or model is still on its way
      const at = this.added++ % this.capacity;
      this.times[at] = times[index] ?? 0;
      for (const [column, value] of row.entries()) this.values[at * this.width + column] = value ?? Number.NaN;
    }
  }

  /** Rows count from the oldest. */
  time(row: number): number {
    return this.times[this.slot(row)] ?? 0;
  }

  value(row: number, column: number): number {
    return this.values[this.slot(row) * this.width + column] ?? Number.NaN;
  }

  row(row: number): Float32Array {
    return this.values.subarray(this.slot(row) * this.width, (this.slot(row) + 1) * this.width);
  }

  /** The first row that is not earlier than this. */
  find(time: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.time(middle) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private slot(row: number): number {
    return (this.added - this.length + row) % this.capacity;
  }
}
