// Keeps names and messages from a repository plain where VS Code would read markup in them.

/** For the status bar, pickers and code lenses, which hold one line and draw `$(name)` as an icon. */
export function asLabel(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ').replace(/\$\([\w~-]+\)/g, '\\$&');
}

/** For notifications, where `[text](command:…)` is a link. It has no escape, so a zero-width space breaks it. */
export function asNotification(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** For hovers. VS Code's `appendText` would still link URLs, and keep lines from wrapping. */
export function asMarkdown(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&').replace(/\s*\n\s*/g, '  \n');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
