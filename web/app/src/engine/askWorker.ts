/** Sends a worker its one message, and stops it when it has answered. An answer that is a string is an error's message. */
export function askWorker<T>(worker: Worker, message: unknown): Promise<T> {
  worker.postMessage(message);
  return new Promise<T>((resolve, reject) => {
    worker.onmessage = ({ data }) => (typeof data === "string" ? reject(new Error(data)) : resolve(data));
    worker.onerror = () => reject(new Error("its script could not be downloaded"));
  }).finally(() => worker.terminate());
}
