// The server-rendered pages of studies: their styles, the review page's ticks and the recruiting page's help.
import "./studies.css";

const everyone = document.querySelector<HTMLInputElement>("[data-tick-all]");
everyone?.addEventListener("change", () => {
  for (const tick of document.querySelectorAll<HTMLInputElement>("input[name=chosen]")) tick.checked = everyone.checked;
});

const service = document.querySelector<HTMLSelectElement>("select[name=service]");
function showHelp(): void {
  for (const part of document.querySelectorAll<HTMLElement>("[data-services]")) {
    part.hidden = !part.dataset.services?.split(" ").includes(service?.value ?? "");
  }
}
service?.addEventListener("change", showHelp);
showHelp();
