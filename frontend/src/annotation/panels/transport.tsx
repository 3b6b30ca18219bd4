import { computed } from "@preact/signals";
import { clock } from "../../shell/wording";
import { looking, playing } from "../commands";
import { duration } from "../page";
import { isLooping, SPEEDS, speed } from "../playback";
import { channelQuery, fitsToView, isPlaying, playhead, showsHeatMap } from "../state";
import { Button } from "./parts";

const now = computed(() => clock(playhead.value));

export function Transport() {
  return (
    <div class="transport">
      <div class="group">
        <Button does={playing.back} icon="back" />
        <Button does={playing.play} icon={isPlaying.value ? "pause" : "play"} look="primary play" />
        <Button does={playing.forward} icon="forward" />
        <Button does={playing.loop} icon="loop" pressed={isLooping.value} />
      </div>
      <p class="time">
        <strong id="playhead">{now}</strong> <span class="muted">/ {clock(duration, 1)}</span>
      </p>
      <select
        aria-label="Speed"
        title="Speed ([ and ])"
        value={speed.value}
        onChange={({ currentTarget }) => {
          speed.value = Number(currentTarget.value);
          currentTarget.blur();
        }}
      >
        {SPEEDS.map((option) => (
          <option key={option} value={option}>
            {option}×
          </option>
        ))}
      </select>
      <input
        id="channel-query"
        type="search"
        placeholder="Find channels"
        aria-label="Find channels"
        value={channelQuery}
        onInput={({ currentTarget }) => {
          channelQuery.value = currentTarget.value;
        }}
      />
      <div class="group">
        <Button does={looking.heat} pressed={showsHeatMap.value}>
          Heat map
        </Button>
        <Button does={looking.fit} pressed={!fitsToView.value}>
          Fixed scale
        </Button>
      </div>
      <div class="group">
        <Button does={looking.zoomOut} icon="minus" />
        <Button does={looking.zoomIn} icon="plus" />
        <Button does={looking.whole} icon="whole" />
      </div>
    </div>
  );
}
