import { useEffect, useState } from "preact/hooks";
import { api, explain } from "../../shell/api";
import type { Screen } from "../survey/screen";
import { Survey } from "../survey/survey";
import { previewTransport } from "../survey/transports";
import { type Design, type StoredDesign, toStored } from "./design";

const SETTLE_MS = 250;

interface Props {
  study: number;
  design: Design;
  section: string;
  item: number;
}

/** The participant's own page, drawn from the design as it is being typed. */
export function LivePreview({ study, design, section, item }: Props) {
  const path = `/api/studies/${study}/preview/`;
  const [shown, setShown] = useState<{ screen: Screen; design: StoredDesign; key: number } | null>(null);
  const [problem, setProblem] = useState("");
  const [restarts, setRestarts] = useState(0);

  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(
      async () => {
        const sent = toStored(design);
        try {
          const screen = await api<Screen>("POST", path, { design: sent, section, item });
          if (!isCurrent) return;
          setShown({ screen, design: sent, key: performance.now() });
          setProblem("");
        } catch (error) {
          if (isCurrent) setProblem(explain(error));
        }
      },
      shown ? SETTLE_MS : 0,
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [design, section, item, restarts]);

  return (
    <aside class="live-preview" aria-label="Preview">
      <div role="status">{problem && <p class="notice warning">{problem}</p>}</div>
      <div class="phone">
        {shown && (
          <Survey
            key={shown.key}
            isEmbedded
            first={shown.screen}
            transport={previewTransport(path, () => setRestarts(restarts + 1), { design: shown.design })}
          />
        )}
      </div>
    </aside>
  );
}
