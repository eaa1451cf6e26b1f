/**
 * The build has Lucide make its icons with this. Lucide's own way works out a dozen attributes in two components at
 * every render, which is most of the work of a toolbar. Here `base.css` has what all icons share.
 */

import { type FunctionComponent, h, type JSX, type SVGAttributes } from "preact";
import { useMemo } from "preact/hooks";

interface IconData {
  /** Each shape's tag and attributes. */
  node: [string, Record<string, string>][];
}

type Props = SVGAttributes<SVGSVGElement> & { size?: number };

export default function createIcon({ node }: IconData): FunctionComponent<Props> {
  const draw = ({ size = 24, ...rest }: Props): JSX.Element => (
    <svg class="lucide" viewBox="0 0 24 24" width={size} height={size} aria-hidden="true" {...rest}>
      {node.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
  // Preact skips an element that is the very one of the last render.
  return (props) => useMemo(() => draw(props), [JSON.stringify(props)]);
}
