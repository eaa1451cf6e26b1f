import * as bindings from "../generated/demo/engine";
import { serve } from "./serve";

serve(bindings);
