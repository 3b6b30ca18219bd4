import { useEffect, useRef, useState } from "preact/hooks";
import { explain } from "../../shell/api";

const SECONDS = 10;
const BITS_PER_SECOND = 1_000_000;

interface Props {
  wasFilmed: boolean;
  say(word: string): string;
  save(clip: Blob | null): Promise<unknown>;
  /** +1 while a clip is being filmed, sent or removed, and -1 afterwards. */
  onBusy(step: number): void;
}

/** The camera comes on only when asked, takes no sound, and goes off with the end of the clip. */
export function Camera({ wasFilmed, say, save, onBusy }: Props) {
  const [stage, setStage] = useState<"off" | "aiming" | "recording" | "saving" | "saved">(wasFilmed ? "saved" : "off");
  const [problem, setProblem] = useState("");
  const [take, setTake] = useState("");
  const mirror = useRef<HTMLVideoElement>(null);
  const stream = useRef<MediaStream | null>(null);
  const recorder = useRef<MediaRecorder | null>(null);

  function turnOff() {
    for (const track of stream.current?.getTracks() ?? []) track.stop();
  }
  useEffect(() => turnOff, []);
  useEffect(() => () => URL.revokeObjectURL(take), [take]);

  async function turnOn() {
    try {
      const opened = await navigator.mediaDevices.getUserMedia({ video: { width: 640, facingMode: "user" } });
      turnOff(); // the button may have been pressed again while the camera woke
      stream.current = opened;
      if (!mirror.current) return turnOff(); // the page has moved on
      mirror.current.srcObject = stream.current;
      setProblem("");
      setStage("aiming");
    } catch {
      setProblem(say("no_camera"));
    }
  }

  function record() {
    if (!stream.current) return;
    const recording = new MediaRecorder(stream.current, { videoBitsPerSecond: BITS_PER_SECOND });
    recording.ondataavailable = async ({ data }) => {
      turnOff();
      if (mirror.current) void store(data);
      onBusy(-1);
    };
    recording.start();
    setTimeout(() => recording.stop(), SECONDS * 1000);
    recorder.current = recording;
    onBusy(1);
    setStage("recording");
  }

  async function store(clip: Blob | null) {
    onBusy(1);
    setStage("saving");
    try {
      await save(clip);
      setTake(clip ? URL.createObjectURL(clip) : "");
      setStage(clip ? "saved" : "off");
    } catch (error) {
      setProblem(explain(error));
      setStage("off");
    }
    onBusy(-1);
  }

  const isOn = stage === "aiming" || stage === "recording";
  const action = { off: turnOn, aiming: record, recording: () => recorder.current?.stop(), saving() {}, saved: turnOn };
  const word = { off: "film", aiming: "record", recording: "stop", saving: "stop", saved: "film_again" };
  return (
    <div class="camera" data-stage={stage}>
      <video ref={mirror} class="mirror" hidden={!isOn} autoplay muted playsInline aria-label={say("film")} />
      {stage === "saved" && take && <video src={take} controls muted playsInline aria-label={say("filmed")} />}
      <div class="buttons">
        <button type="button" aria-disabled={stage === "saving"} onClick={action[stage]}>
          {say(word[stage])}
        </button>
        {stage === "saved" && (
          <button type="button" class="quiet" onClick={() => store(null)}>
            {say("remove")}
          </button>
        )}
      </div>
      <p class="help" role="status">
        {problem || (stage === "saved" && say("filmed"))}
      </p>
    </div>
  );
}
