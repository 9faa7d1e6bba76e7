/** Lets the browser save it, as a download. */
export function saveFile(name: string, content: Blob): void {
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name }).click();
}
