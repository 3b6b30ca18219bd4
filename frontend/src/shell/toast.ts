export function toast(text: string, kind: "success" | "error" | "warning" | "info" = "info"): void {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text });
  document.getElementById("toasts")?.append(notice);
  setTimeout(() => notice.remove(), kind === "error" ? 9000 : 3500);
}
