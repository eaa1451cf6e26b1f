//! The debugger's commands that lead to the instruction behind a difference.

use godmom_core::compare::{Difference, DifferenceKind, MISSING, Mismatch};
use godmom_core::rewrite::END;

/// `clock` is where the original stood when the difference was found.
pub(super) fn commands(difference: &Difference, clock: u64) -> Vec<String> {
    let moment = match difference.point.as_str() {
        END => format!("goto step {} end", difference.step),
        _ => format!("goto clock {clock}"),
    };
    let mut fields = difference.fields.iter();
    let writer = match difference.kind {
        // Names with a space, such as "file A.DAT", are no fields of the state.
        DifferenceKind::State => {
            fields.find(|it| it.field != "point" && !it.field.contains(' ')).map(in_the_original)
        }
        // "pixel (3, 4)" is `pixel 3 4` there.
        DifferenceKind::Pixels => {
            difference.pixels.and(fields.next()).map(|it| it.field.replace(['(', ',', ')'], ""))
        }
        DifferenceKind::Sound => {
            // The speaker's timer, and its gate.
            let search = ["break out 42", "break out 61", "reverse-continue"];
            return [moment].into_iter().chain(search.map(str::to_owned)).collect();
        }
    };
    [moment].into_iter().chain(writer.map(|region| format!("writer {region}"))).collect()
}

/// The field, or the list from which the original lacks it.
fn in_the_original(mismatch: &Mismatch) -> String {
    let list = mismatch.field.rsplit_once('[').filter(|_| mismatch.original == MISSING);
    list.map_or(mismatch.field.as_str(), |(list, _)| list).to_owned()
}
