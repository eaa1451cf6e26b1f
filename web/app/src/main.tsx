import { render } from "preact";
import "./ui/base.css";
import "./ui/controls.css";
import { HAS_SERVER } from "./family/account";
import { startFamily } from "./family/start";
import { Shell } from "./shell/Shell";
import { prepareSpeaker } from "./sound/speaker";
import { startEarlyLayout } from "./ui/earlyLayout";
import { report } from "./ui/notices";

// Whatever no page has caught still reaches the user as a message.
addEventListener("unhandledrejection", (event) => report(event.reason));
addEventListener("error", (event) => event.error && report(event.error));

if (HAS_SERVER) startFamily();
prepareSpeaker();
startEarlyLayout();
render(<Shell />, document.body.appendChild(document.createElement("div")));
