const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const LABEL_COLOURS = 16;

export function switchTheme(): void {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  root.dataset.theme = isDark ? "light" : "dark";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `kinesics_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  dispatchEvent(new Event("themechange"));
}

/** Canvases must draw again when this fires. */
export function onThemeChange(redraw: () => void): void {
  systemIsDark.addEventListener("change", redraw);
  addEventListener("themechange", redraw);
}

/** A colour of tokens.css, such as "accent", as rgb(...) for a canvas. It forces a style pass, so keep the result. */
export function colour(token: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** The token, and the class, of a label's colour. */
export function labelToken(index: number): string {
  return `label-${index % LABEL_COLOURS}`;
}
