import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { report } from "../../../ui/notices";
import type { QrShape } from "./qrWorker";

export function QrCode({ text }: { text: string }): JSX.Element {
  const [shape, setShape] = useState<QrShape>();
  useEffect(() => {
    const worker = new Worker(new URL("./qrWorker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<QrShape>) => setShape(data);
    worker.onerror = () => report("The QR code could not be made. Check the connection, or send the link.");
    worker.postMessage(text);
    return () => worker.terminate();
  }, [text]);
  if (!shape) return <div class="qr-code" />;
  return (
    <svg class="qr-code" viewBox={`0 0 ${shape.size} ${shape.size}`} role="img" aria-label="The link as a QR code">
      <path d={shape.path} fill="#000" shape-rendering="crispEdges" />
    </svg>
  );
}
