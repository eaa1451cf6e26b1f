import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../../ui/notices";

/** The id of the list that suggests the profile's symbols and fields. */
export const NAMES_LIST = "profile-names";

/** What keeps a phone's keyboard from correcting a name. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

interface Props {
  label: string;
  /** Gets the place and the value of the button that was pressed. If it fails, the form says why. */
  onPlace: (place: string, button: string | undefined) => Promise<unknown>;
  /** The buttons. */
  children: ComponentChildren;
}

/** Asks for a symbol, a field or an address. */
export function PlaceForm({ label, onPlace, children }: Props): JSX.Element {
  const [error, setError] = useState("");
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const field = (event.currentTarget as HTMLFormElement).querySelector("input") as HTMLInputElement;
    const place = field.value.trim();
    if (!place) {
      setError("Type a name or an address first.");
      return;
    }
    onPlace(place, (event.submitter as HTMLButtonElement | null)?.value).then(
      () => {
        setError("");
        field.value = "";
        // While a field has the focus, keys do not reach the game.
        field.blur();
      },
      (cause: unknown) => setError(messageOf(cause)),
    );
  };
  return (
    <form class="place-form" onSubmit={submit}>
      <input aria-label={label} placeholder="Name or address" list={NAMES_LIST} maxLength={200} {...VERBATIM} />
      {children}
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
