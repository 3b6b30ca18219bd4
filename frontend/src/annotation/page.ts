import { pageData } from "../shell/api";
import type { Body } from "../skeleton/view";
import type { Gesture, SheetState } from "./sheet/types";

export interface RecordingFacts {
  duration: number;
  rate: number;
  channels: string[];
  layout: { bodies: Body[] };
  ranges: ([number, number] | null)[];
  video: { url: string; offset: number } | null;
}

/** What annotation/workspace.py gives the page. */
interface Page {
  /** "review" is someone else's sheet, or one's own beside the answers. */
  mode: "shared" | "settle" | "blind" | "crowd" | "review";
  me: string;
  may_write: boolean;
  may_edit: boolean;
  outbox: string;
  recording: RecordingFacts;
  sheet: SheetState;
  /** Other people's events, to compare with. */
  lanes: { name: string; events: Gesture[] }[];
  urls: { socket: string; recording: string; next: string; labels?: string; settle?: string };
}

export const page = pageData<Page>("workspace-data");
export const { duration, rate } = page.recording;
export const isMember = page.urls.labels !== undefined;
export const isShared = page.mode === "shared" || page.mode === "settle";
