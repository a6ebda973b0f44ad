/** Through the DOM's copy event, as the native window refuses `navigator.clipboard`. */
export async function copyText(text: string) {
  let copied = false;
  function fill(event: ClipboardEvent) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
    copied = true;
  }
  addEventListener("copy", fill, true);
  document.execCommand("copy");
  removeEventListener("copy", fill, true);
  if (!copied) await navigator.clipboard.writeText(text);
}
