// Files that a visitor gives the page, and files that the page gives back.
import { byId, make } from './dom.js';
import { showError } from './status.js';

/** A file, and its path within what was picked or dropped. */
export interface GivenFile {
  path: string;
  file: File;
}

async function filesIn(entry: FileSystemEntry): Promise<GivenFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const entries: FileSystemEntry[] = [];
  // A folder is listed a hundred entries at a time.
  for (let some = await next(); some.length > 0; some = await next()) entries.push(...some);
  return (await Promise.all(entries.filter(({ name }) => !name.startsWith('.')).map(filesIn))).flat();
}

/** Matches hidden files in a folder, and the `._` files that macOS adds on other systems' disks and in ZIP archives. */
const HIDDEN = /\/\.|^\._|(^|\/)__MACOSX\//;

/** A hidden file that is given by itself is still tried. */
const withoutHidden = (files: GivenFile[]): GivenFile[] =>
  files.length === 1 ? files : files.filter(({ path }) => !HIDDEN.test(path));

/** The items are gone once the event is over, so they are all taken before anything is awaited. */
async function filesOfDrop({ items }: DataTransfer): Promise<GivenFile[]> {
  const lists = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesIn(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** Calls `open` with the files or folders that are dropped on the page, or picked after a click on one of its two buttons. */
export function onFiles(open: (files: Promise<GivenFile[]>) => void): void {
  for (const id of ['open', 'open-folder']) {
    const picker = make('input', { id: `${id}-picker`, type: 'file', multiple: true, hidden: true });
    picker.webkitdirectory = id === 'open-folder';
    document.body.append(picker);
    byId(id, HTMLElement).addEventListener('click', () => picker.click());
    picker.addEventListener('change', () => {
      const files = [...(picker.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      picker.value = '';
      if (files.length > 0) open(Promise.resolve(withoutHidden(files)));
    });
  }
  addEventListener('dragover', (event) => {
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    event.preventDefault();
    document.body.classList.remove('dropping');
    if (event.dataTransfer?.files.length) open(filesOfDrop(event.dataTransfer).then(withoutHidden));
  });
}

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

/** The last part of a URL or a relative URI, decoded. */
export const fileNameOf = (uri: string): string => decoded(uri.replace(/[?#].*/s, '').replace(/.*[/\\]/s, ''));

/** Ends in a slash, unless it is empty. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** Resolves a URI against the file at `from`. */
function pathOf(uri: string, from: string): string {
  const steps = folderOf(from).split('/').slice(0, -1);
  for (const step of decoded(uri).split(/[/\\]/)) {
    if (step === '..') steps.pop();
    else if (step !== '.') steps.push(step);
  }
  return steps.join('/');
}

const alike = (a: string, b: string): boolean => a.normalize().toLowerCase() === b.normalize().toLowerCase();

const GLB_JSON_START = 20;

/** The URIs that a glTF or the index of a streamed scene holds. */
async function urisIn(file: File): Promise<string[]> {
  const head = await file.slice(0, GLB_JSON_START).arrayBuffer();
  const isGlb = new TextDecoder().decode(head.slice(0, 4)) === 'glTF';
  const json = isGlb ? file.slice(GLB_JSON_START, GLB_JSON_START + new DataView(head).getUint32(12, true)) : file;
  const uris: string[] = [];
  JSON.parse(await json.text(), (key, value) => {
    if (key === 'uri' || key === 'filenames' || key === 'environment') uris.push(...[value].flat().map(String));
    return value;
  });
  return uris;
}

/**
 * Makes a `resolve` option that finds the companions of `main` by path, among the files that came with it. Files that
 * were picked one by one have no folders, so they are found by name if that is unambiguous.
 */
export function resolveAmong(files: readonly GivenFile[], main: GivenFile): (uri: string) => Promise<File | undefined> {
  const hasFolders = files.some(({ path }) => folderOf(path));
  let uris: Promise<string[]> | undefined;
  return async (uri) => {
    const [path, name] = [pathOf(uri, main.path), fileNameOf(uri)];
    const named = files.filter((one) => alike(one.path, name));
    const atPath = files.find((one) => one.path === path) ?? files.find((one) => alike(one.path, path));
    if (atPath && named.length <= 1) return atPath.file;
    if (hasFolders || named.length === 0) return atPath?.file;
    uris ??= urisIn(main.file);
    const isOtherFile = (other: string): boolean =>
      !other.startsWith('data:') && alike(fileNameOf(other), name) && !alike(pathOf(other, main.path), path);
    const isInDoubt = named.length > 1 || (await uris).some(isOtherFile);
    if (!isInDoubt) return named[0].file;
    showError(`It names several files "${name}". Open its folder, so that each has its path.`, main.file.name);
    return undefined;
  };
}

/** Has the browser save `parts` as one file. */
export function offerDownload(parts: BlobPart[], name: string): void {
  const href = URL.createObjectURL(new Blob(parts));
  make('a', { href, download: name }).click();
  // The download starts some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
