export type SocketState = "connecting" | "open" | "offline" | "revoked";

const REVOKED = 4403;

/** A JSON WebSocket that reconnects. Messages can be missed, so catch up whenever the state turns to "open". */
export class Socket<Incoming> {
  private socket?: WebSocket;
  private failures = 0;
  private timer = 0;
  private stopped = false;

  constructor(
    private readonly path: string,
    private readonly onMessage: (message: Incoming) => void,
    private readonly onState: (state: SocketState) => void = () => {},
  ) {
    addEventListener("online", () => this.connect());
    addEventListener("offline", () => this.drop("offline"));
    onState("connecting");
    this.connect();
  }

  /** False if the socket is not open, and the message was not sent. */
  send(message: object): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(message));
    return true;
  }

  close(): void {
    this.stopped = true;
    this.socket?.close();
  }

  private connect(): void {
    if (this.socket || this.stopped) return;
    const socket = new WebSocket(location.origin.replace("http", "ws") + this.path);
    socket.onopen = () => {
      this.failures = 0;
      this.onState("open");
    };
    socket.onmessage = ({ data }) => this.onMessage(JSON.parse(data));
    socket.onclose = ({ code }) => this.drop(code === REVOKED ? "revoked" : "offline");
    this.socket = socket;
  }

  private drop(state: SocketState): void {
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.socket = undefined;
    if (this.stopped) return;
    this.stopped = state === "revoked";
    this.onState(state);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.connect(), Math.min(5000, 250 * 2 ** this.failures++));
  }
}
