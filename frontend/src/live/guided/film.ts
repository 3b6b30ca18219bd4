export interface Film {
  file: File;
  start: number; // the stream's time at its first frame
}

const BITS_PER_SECOND = 1_000_000;

export function openCamera(): Promise<MediaStream> {
  return navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480, facingMode: "user" } });
}

/** Starts filming, and gives the function that stops it. */
export function startFilm(camera: MediaStream, now: () => number): () => Promise<Film> {
  // A browser's MP4 states its length, and its WebM does not.
  const mimeType = ["video/mp4", "video/webm;codecs=vp8"].find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(camera, { mimeType, videoBitsPerSecond: BITS_PER_SECOND });
  const pieces: Blob[] = [];
  recorder.ondataavailable = ({ data }) => pieces.push(data);
  const ended = new Promise((resolve) => recorder.addEventListener("stop", resolve));
  recorder.start(1000);
  const start = now();
  return async () => {
    if (recorder.state !== "inactive") recorder.stop();
    await ended;
    return { file: new File(pieces, mimeType === "video/mp4" ? "film.mp4" : "film.webm"), start };
  };
}
