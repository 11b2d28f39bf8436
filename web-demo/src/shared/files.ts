/** Calls `open` with the files that are dropped on the page, or picked after a click on `button`. */
export function onFiles(button: HTMLElement, open: (files: File[]) => void): void {
  const picker = Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true });
  button.after(picker);
  button.addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    if (picker.files?.length) open([...picker.files]);
    picker.value = '';
  });

  addEventListener('dragover', (event) => {
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    event.preventDefault();
    document.body.classList.remove('dropping');
    if (event.dataTransfer?.files.length) open([...event.dataTransfer.files]);
  });
}

/** The last part of a URL or a relative URI, decoded. */
export function fileNameOf(uri: string): string {
  const name = uri.replace(/[?#].*/s, '').replace(/.*[/\\]/s, '');
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** A `resolve` option that finds an asset's companions among the files that came with it. */
export function resolveAmong(files: readonly File[]): (uri: string) => File | undefined {
  return (uri) => files.find((file) => file.name === fileNameOf(uri));
}

/** Has the browser save `parts` as one file. */
export function offerDownload(parts: BlobPart[], name: string): void {
  const href = URL.createObjectURL(new Blob(parts));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // The download starts some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
