export type Bytes = Uint8Array<ArrayBuffer>;

export interface NamedBytes {
  name: string;
  bytes: Bytes;
  /** As `File.lastModified`. */
  lastModified?: number;
}

/** A larger file is refused before it is read. Eight hours of a trace take about 13 MB. */
const MAX_MEGABYTES = 128;

export async function readFile(file: File): Promise<NamedBytes> {
  if (file.size > MAX_MEGABYTES << 20)
    throw new Error(`${file.name}: it is larger than the limit of ${MAX_MEGABYTES} MB.`);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name}: it could not be read. If it is a folder, make a ZIP of it first.`);
  });
  return { name: file.name, bytes: new Uint8Array(buffer), lastModified: file.lastModified };
}

/** Hands a file to the user. */
export function download(name: string, contents: Uint8Array | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents as BlobPart]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function areEqual(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a === b || (a?.length === b?.length && !!a?.every((byte, index) => byte === b?.[index]));
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function fromBase64(text: string): Bytes {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
