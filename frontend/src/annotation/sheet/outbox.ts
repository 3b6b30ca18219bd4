import { type ApiError, api } from "../../shell/api";
import { isTemporary } from "../../shell/requests";
import type { NewEdit } from "./types";

/** An edit that the server has not saved: it is on its way, or was refused and waits for a decision. */
export interface Letter extends NewEdit {
  at: number;
  sheet: number;
  page: string;
  refusal?: string;
}

/** Keeps edits on this device until the server has them. Each has its own entry, so tabs never write over each other. */
export class Outbox {
  /** False once the browser has refused to store an edit. */
  isDurable = true;
  private readonly prefix: string;

  constructor(owner: string) {
    this.prefix = `kinesics-outbox-1 ${owner} `;
  }

  /** Oldest first. */
  read(): Letter[] {
    const entries = this.guard(() => Object.entries(localStorage)) ?? [];
    const letters = entries.filter(([key]) => key.startsWith(this.prefix)).map(([, text]): Letter => JSON.parse(text));
    return letters.sort((a, b) => a.at - b.at);
  }

  put(letter: Letter): void {
    this.guard(() => localStorage.setItem(this.prefix + letter.id, JSON.stringify(letter)));
  }

  remove(id: string): void {
    this.guard(() => localStorage.removeItem(this.prefix + id));
  }

  /** Send what closed tabs left for other sheets, and return the pages where something needs a decision. */
  async sendLeftovers(except: number): Promise<string[]> {
    const stuck = new Set<string>();
    for (const letter of this.read()) {
      if (letter.sheet === except || stuck.has(letter.page)) continue;
      try {
        if (letter.refusal) stuck.add(letter.page);
        else await api("POST", `/api/sheets/${letter.sheet}/edits/`, letter).then(() => this.remove(letter.id));
      } catch (error) {
        if (isTemporary(error)) break;
        if ((error as ApiError).status !== 404) stuck.add(letter.page);
      }
    }
    return [...stuck];
  }

  private guard<Result>(use: () => Result): Result | undefined {
    try {
      return use();
    } catch {
      this.isDurable = false;
    }
  }
}
