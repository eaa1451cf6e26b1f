import type { ComponentChildren, JSX } from "preact";

interface Props {
  class?: string;
  onFiles: (files: File[]) => unknown;
  children: ComponentChildren;
}

/** A button that opens the file picker. It filters by no extension, since phones grey out those that they do not know. */
export function FileButton({ class: extra = "", onFiles, children }: Props): JSX.Element {
  const take = (input: HTMLInputElement): void => {
    const files = [...(input.files ?? [])];
    // Without this, picking the same file again would raise no event.
    input.value = "";
    if (files.length > 0) onFiles(files);
  };
  return (
    <label class={`button ${extra}`}>
      <input type="file" multiple onChange={(event) => take(event.currentTarget)} />
      {children}
    </label>
  );
}
