import { Check, Copy, Share2 } from "lucide-preact";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { report } from "./notices";

interface Props {
  /** What the text is, such as "The link". */
  label: string;
  text: string;
  /** How many lines of it show. */
  rows?: number;
}

/** A text to pass on, with a button that copies it and, where the device has one, a button for its share sheet. */
export function ShareText({ label, text, rows = 3 }: Props): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [tried, setTried] = useState<{ text: string; isCopied: boolean }>();
  const isCopied = tried?.text === text ? tried.isCopied : undefined;
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setTried({ text, isCopied: true });
    } catch {
      // Outside a secure context there is no `navigator.clipboard`, and only selected text can be copied.
      field.current?.focus();
      field.current?.setSelectionRange(0, text.length);
      setTried({ text, isCopied: document.execCommand("copy") });
    }
  };
  return (
    <div class="stack">
      <textarea ref={field} readOnly rows={rows} aria-label={label} value={text} style={{ resize: "none" }} />
      <div class="row">
        <button type="button" class="button primary" onClick={copy}>
          {isCopied ? <Check /> : <Copy />} Copy
        </button>
        {"share" in navigator && (
          <button type="button" class="button" onClick={() => navigator.share({ text }).catch(report)}>
            <Share2 /> Send…
          </button>
        )}
        <span class="muted" role="status">
          {isCopied && "Copied."}
          {isCopied === false && "The browser would not copy it. It is selected, so you can copy it yourself."}
        </span>
      </div>
    </div>
  );
}
