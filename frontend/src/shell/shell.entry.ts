// What every page gets: the styles, and small behaviours that templates ask for with data attributes.
import "./styles/tokens.css";
import "./styles/text.css";
import "./styles/forms.css";
import "./styles/layout.css";
import "./styles/parts.css";
import "../jobs/job-progress";
import { ignoreSecondClicks } from "./clicks";
import { switchTheme } from "./theme";
import { toast } from "./toast";

const nav = document.querySelector<HTMLElement>("nav[data-section]");
nav?.querySelector(`[data-for~="${nav.dataset.section}"]`)?.setAttribute("aria-current", "page");
for (const tabs of document.querySelectorAll(".tabs:not(:has([aria-current]))")) {
  const above = [...tabs.querySelectorAll("a")].filter((tab) => location.pathname.startsWith(tab.pathname));
  above.sort((a, b) => b.pathname.length - a.pathname.length)[0]?.setAttribute("aria-current", "page");
}
// On a phone the tabs scroll, and the current one may start out of sight.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement?.scrollBy(Math.max(0, tab.getBoundingClientRect().right + 64 - innerWidth), 0);
}

async function copy(field: HTMLInputElement | HTMLTextAreaElement): Promise<void> {
  field.select();
  // Browsers offer the clipboard only on HTTPS and localhost.
  if (!navigator.clipboard) return toast("Press Ctrl-C to copy.");
  await navigator.clipboard.writeText(field.value);
  toast("Copied.");
}

ignoreSecondClicks();
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (!target.closest(".account-menu")) document.querySelector(".account-menu")?.removeAttribute("open");
  const field = target.closest("[data-copy]")?.parentElement?.querySelector<HTMLInputElement>("input, textarea");
  if (field) void copy(field);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? (event.target as HTMLFormElement).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
