import { render } from "preact";
import "./ui/base.css";
import "./ui/controls.css";
import { Shell } from "./shell/Shell";
import { report } from "./ui/notices";

// Whatever no page has caught still reaches the user as a message.
addEventListener("unhandledrejection", (event) => report(event.reason));
addEventListener("error", (event) => event.error && report(event.error));

render(<Shell />, document.body.appendChild(document.createElement("div")));
