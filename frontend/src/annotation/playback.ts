import { batch, signal } from "@preact/signals";
import { makeQueue } from "../shell/requests";
import { duration, page } from "./page";
import { draggedRange, isPlaying, playhead, selected, source } from "./state";
import { lengthOf, reveal, show, view } from "./viewport";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 1.5, 2, 4];
export const speed = signal(1);
export const isLooping = signal(false);
/** The video's time is the recording's plus this. */
export const videoOffset = signal(page.recording.video?.offset ?? 0);

// A time at the very edge between two pictures may show the earlier one.
const INTO_PICTURE = 0.001;

let video: HTMLVideoElement | undefined;
let frame = 0;
const inTurn = makeQueue();

export function attachVideo(element: HTMLVideoElement): void {
  video = element;
  element.addEventListener("loadedmetadata", placeVideo);
  element.addEventListener("seeked", () => {
    if (!isPlaying.value && Math.abs(element.currentTime - videoTime()) > 2 * INTO_PICTURE) placeVideo();
  });
}

function videoTime(): number {
  return Math.max(0, Math.min(video?.duration || 0, playhead.value + videoOffset.value + INTO_PICTURE));
}

/** While one seek is under way, scrubbing starts no other: the last one is made when it ends. */
export function placeVideo(): void {
  if (video?.readyState && (isPlaying.value || !video.seeking)) video.currentTime = videoTime();
}

export function seek(time: number): void {
  playhead.value = Math.max(0, Math.min(duration, time));
  placeVideo();
}

export function goTo(time: number): void {
  seek(time);
  reveal({ start: playhead.value, end: playhead.value });
}

/** Steps wait for each other, so none is lost while samples load. */
export function stepFrame(direction: -1 | 1): void {
  pause();
  void inTurn(async () => {
    const time = await source.step(playhead.value, direction);
    if (time < duration) goTo(time);
  });
}

export function changeSpeed(notches: number): void {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + notches] ?? speed.value;
}

export function pause(): void {
  if (!isPlaying.value) return;
  cancelAnimationFrame(frame);
  video?.pause();
  isPlaying.value = false;
  seek(source.stepNow(playhead.value, 0));
}

export function play(): void {
  if (isPlaying.value) return;
  if (source.stepNow(playhead.value, 1) >= duration) seek(0);
  isPlaying.value = true;
  let before = performance.now();
  const tick = () => {
    const now = performance.now();
    batch(() => advance(Math.min(0.25, (now - before) / 1000)));
    before = now;
    if (isPlaying.value) frame = requestAnimationFrame(tick);
  };
  frame = requestAnimationFrame(tick);
}

export function toggleLoop(): void {
  isLooping.value = !isLooping.value;
  if (isLooping.value) play();
  else pause();
}

/** While the video plays, it is the clock, so the two cannot drift apart. */
function advance(elapsed: number): void {
  const previous = playhead.value;
  const inVideo = previous + videoOffset.value;
  if (video?.readyState && !video.error && inVideo >= 0 && inVideo < video.duration - 0.05 && !video.ended) {
    video.playbackRate = speed.value;
    if (video.paused) {
      placeVideo();
      video.play().catch(() => {}); // a pause interrupts it
    }
    playhead.value = Math.max(0, video.currentTime - videoOffset.value);
  } else {
    playhead.value += elapsed * speed.value;
  }

  const loop = isLooping.value ? (selected.value?.value ?? draggedRange.value) : undefined;
  const { start, end } = view.value;
  if (loop) {
    if (playhead.value >= Math.min(loop.end, duration) || playhead.value < loop.start - 0.01) seek(loop.start);
  } else if (playhead.value >= duration) {
    pause();
  } else if (playhead.value > end && previous <= end && previous >= start) {
    show(playhead.value - lengthOf(view.value) * 0.05);
  }
}
