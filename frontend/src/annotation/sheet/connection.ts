import { effect, signal, untracked } from "@preact/signals";
import { Socket, type SocketState } from "../../shell/socket";
import type { Replica } from "./replica";
import type { SavedEdit, SheetState } from "./types";

export interface Whereabouts {
  playhead: number;
  selected: string | null;
  span: [number, number] | null;
}

export interface Peer extends Whereabouts {
  key: string;
  name: string;
  heardAt: number;
}

type Message =
  | { type: "sheet"; sheet: SheetState }
  | { type: "edit" | "saved"; edit: SavedEdit }
  | { type: "refused"; id: string | null; reason: string }
  | { type: "pulse"; revision: number | null }
  | ({ type: "presence" | "left" } & Peer)
  | { type: "handed_in" };

const RESEND_MS = 4000;
const SILENCE_MS = 12_000;
const PRESENCE_MS = 60;
const AT_ONCE = 20;

/** Keeps a replica and the server in step. The server saves an edit once, however often it is sent. */
export class Connection {
  readonly state = signal<SocketState>("connecting");
  readonly peers = signal<Peer[]>([]);
  onRefused: (id: string | null, reason: string) => void = () => {};
  onHandedIn = () => {};

  private readonly socket: Socket<Message>;
  private readonly sent = new Set<string>();
  private answeredAt = 0;
  private heardAt = 0;
  private syncedAt = Number.NEGATIVE_INFINITY;
  private whereabouts?: Whereabouts;
  private presenceTimer = 0;

  constructor(
    path: string,
    private readonly replica: Replica,
  ) {
    this.socket = new Socket<Message>(
      path,
      (message) => this.hear(message),
      (state) => this.enter(state),
    );
    effect(() => {
      if (this.state.value === "open" && replica.unsaved.value.length) untracked(() => this.flush());
    });
    setInterval(() => this.watch(), 1000);
  }

  tell(whereabouts: Whereabouts): void {
    this.whereabouts = whereabouts;
    this.presenceTimer ||= setTimeout(() => {
      this.presenceTimer = 0;
      this.socket.send({ type: "presence", ...this.whereabouts });
    }, PRESENCE_MS);
  }

  handIn(): boolean {
    return this.socket.send({ type: "hand_in" });
  }

  sync(): void {
    if (performance.now() - this.syncedAt < RESEND_MS) return;
    if (this.socket.send({ type: "sync" })) this.syncedAt = performance.now();
  }

  private enter(state: SocketState): void {
    this.sent.clear();
    this.heardAt = performance.now();
    this.syncedAt = Number.NEGATIVE_INFINITY;
    this.peers.value = [];
    this.state.value = state;
    if (state === "open" && this.whereabouts) this.tell(this.whereabouts);
  }

  /** In order, since an edit may build on the one before. */
  private flush(): void {
    if (!this.sent.size) this.answeredAt = performance.now();
    for (const { id, action, reverts, changes } of this.replica.unsaved.value.slice(0, AT_ONCE)) {
      if (!this.sent.has(id) && this.socket.send({ type: "edit", id, action, reverts, changes })) this.sent.add(id);
    }
  }

  /** The server's pulse shows that it is still there. */
  private watch(): void {
    if (this.state.value !== "open") return;
    const now = performance.now();
    if (now - this.heardAt > SILENCE_MS) {
      this.socket.reconnect();
    } else if (this.sent.size && now - this.answeredAt > RESEND_MS) {
      this.sent.clear();
      this.flush();
    }
    const present = this.peers.value.filter((peer) => now - peer.heardAt < SILENCE_MS);
    if (present.length < this.peers.value.length) this.peers.value = present;
  }

  private hear(message: Message): void {
    this.heardAt = performance.now();
    const { replica } = this;
    if (message.type === "sheet") {
      this.syncedAt = Number.NEGATIVE_INFINITY;
      replica.load(message.sheet);
    } else if (message.type === "edit" || message.type === "saved") {
      if (this.sent.delete(message.edit.id)) this.answeredAt = this.heardAt;
      const isCurrent = replica.receive(message.edit);
      if (!isCurrent || this.usesNewLabel(message.edit)) this.sync();
    } else if (message.type === "refused") {
      if (message.id && this.sent.delete(message.id)) this.answeredAt = this.heardAt;
      if (message.id) replica.refuse(message.id, message.reason);
      this.onRefused(message.id, message.reason);
    } else if (message.type === "pulse") {
      if ((message.revision ?? 0) > replica.revision.value) this.sync();
    } else if (message.type === "presence" || message.type === "left") {
      const others = this.peers.value.filter((peer) => peer.key !== message.key);
      if (message.type === "presence") others.push({ ...message, heardAt: this.heardAt });
      this.peers.value = others.sort((a, b) => a.key.localeCompare(b.key));
    } else if (message.type === "handed_in") {
      this.onHandedIn();
    }
  }

  private usesNewLabel({ changes }: SavedEdit): boolean {
    const known = new Set(this.replica.labels.value.map((label) => label.id));
    const used = changes.flatMap(({ after }) => {
      if (after && "labels" in after) return after.labels;
      return after && "label" in after ? [after.label] : [];
    });
    return used.some((label) => !known.has(label));
  }
}
