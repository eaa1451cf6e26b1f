import * as bindings from "../generated/play/engine";
import { serve } from "./serve";

serve(bindings);
