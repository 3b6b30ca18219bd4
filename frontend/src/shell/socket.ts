export type SocketState = "connecting" | "open" | "offline" | "revoked";

const REVOKED = 4403;

export function socketAddress(path: string): string {
  return location.origin.replace("http", "ws") + path;
}

/** A JSON WebSocket that reconnects. Messages can be missed, so catch up whenever the state turns to "open". */
export class Socket<Incoming> {
  private socket?: WebSocket;
  private failures = 0;
  private timer = 0;
  private readonly running = new AbortController();

  constructor(
    private readonly path: string,
    private readonly onMessage: (message: Incoming) => void,
    private readonly onState: (state: SocketState) => void,
  ) {
    addEventListener("online", () => this.connect(), this.running);
    addEventListener("offline", () => this.reconnect(), this.running);
    this.connect();
  }

  /** False if the socket is not open, and the message was not sent. A string is JSON already. */
  send(message: object | string): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(typeof message === "string" ? message : JSON.stringify(message));
    return true;
  }

  /** A network can fail without closing anything. Call this when the server has been silent for too long. */
  reconnect(): void {
    this.drop("offline");
  }

  /** With a `farewell`, it is the server that closes, once it has read all that came before. */
  close(farewell?: object): void {
    this.running.abort();
    if (!(farewell && this.send(farewell))) this.socket?.close();
  }

  private connect(): void {
    if (this.socket || this.running.signal.aborted) return;
    const socket = new WebSocket(socketAddress(this.path));
    socket.onopen = () => this.onState("open");
    socket.onmessage = ({ data }) => {
      this.failures = 0; // not on opening: a server without its database accepts, and then closes
      this.onMessage(JSON.parse(data));
    };
    socket.onclose = ({ code }) => this.drop(code === REVOKED ? "revoked" : "offline");
    this.socket = socket;
  }

  private drop(state: SocketState): void {
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.socket = undefined;
    if (this.running.signal.aborted) return;
    if (state === "revoked") this.running.abort();
    this.onState(state);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.connect(), Math.min(5000, 250 * 2 ** this.failures++));
  }
}
