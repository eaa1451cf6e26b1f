import * as bindings from "../generated/emulator/engine";
import { serve } from "./serve";

serve(bindings);
