// A Web Serial port with the glasses behind it. They print window.glassesLines, 100 a second, cut anywhere.
const port = {
  readable: null,
  async open({ baudRate }) {
    window.openedAt = baudRate;
    let [sent, rest, timer] = [0, "ets Jun  8 2016 rst:0x1\r\n", 0];
    const started = performance.now();
    port.readable = new ReadableStream({
      start(stream) {
        timer = setInterval(() => {
          const lines = window.glassesLines;
          for (; sent < (performance.now() - started) / 10; sent++) rest += `${lines[sent % lines.length]}\r\n`;
          stream.enqueue(new TextEncoder().encode(rest.slice(0, -7)));
          rest = rest.slice(-7);
        }, 35);
        window.unplug = () => {
          clearInterval(timer);
          port.readable = null;
          stream.error(new DOMException("The device has been lost.", "NetworkError"));
        };
      },
      cancel: () => clearInterval(timer),
    });
  },
  async close() {},
};
Object.defineProperty(navigator, "serial", { value: { requestPort: async () => port } });
