// A participant's page. It takes only the styles that it needs from the shell, and not the shell's script.
import "../../shell/styles/tokens.css";
import "../../shell/styles/text.css";
import "../../shell/styles/forms.css";
import { render } from "preact";
import { pageData } from "../../shell/api";
import { ignoreSecondClicks } from "../../shell/clicks";
import type { Screen } from "./screen";
import { Survey } from "./survey";
import { liveTransport, previewTransport } from "./transports";

const root = document.getElementById("survey") as HTMLElement;
const { preview } = root.dataset;
const version = new URLSearchParams(location.search).get("version");
const transport = preview ? previewTransport(preview, () => location.reload(), { version }) : liveTransport();
ignoreSecondClicks();
render(<Survey first={pageData<Screen>("screen")} transport={transport} />, root);
