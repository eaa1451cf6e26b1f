//! A difference as one HTML page that needs no other file.

use std::fmt::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use godmom_core::compare::Mismatch;
use godmom_core::media::Picture;
use html_escape::encode_text;

use super::Report;

const STYLE: &str = "\
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { margin: 2rem }
.frames { display: flex; flex-wrap: wrap; gap: 1rem }
figure { flex: 1 1 24rem; max-width: 60rem; margin: 0 }
img { width: 100%; aspect-ratio: 4 / 3; image-rendering: pixelated }
table { border-collapse: collapse; font-family: monospace }
th, td { padding: .2rem 2rem .2rem 0; text-align: left; border-bottom: 1px solid #8884 }
pre { padding: 1rem; background: #8882; overflow-x: auto }";

const CAPTIONS: [&str; 3] = ["Original", "Rewrite", "Differing pixels, in magenta"];

pub(super) fn render(report: &Report, program: &str, panels: &[Picture], script: &str) -> Result<String> {
    let (headline, program) = (report.difference.headline(), encode_text(program));
    let headline = encode_text(&headline);
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{program}: {headline}</title>\n<style>\n{STYLE}\n</style>\n\
         <h1>{headline}</h1>\n<p>{program}, against its rewrite.</p>\n<div class=\"frames\">\n"
    );
    for (panel, caption) in panels.iter().zip(CAPTIONS) {
        let png = BASE64_STANDARD.encode(panel.to_png()?);
        let image = format!("<img alt=\"{caption}\" src=\"data:image/png;base64,{png}\">");
        writeln!(page, "<figure>{image}<figcaption>{caption}</figcaption></figure>")?;
    }
    writeln!(page, "</div>\n<h2>Fields</h2>\n<table>\n{}", row("th", Mismatch::HEADINGS.map(str::to_owned)))?;
    for field in &report.difference.fields {
        writeln!(page, "{}", row("td", field.cells()))?;
    }
    writeln!(page, "</table>")?;
    let headings = ["See it again", "Open it in the debugger", "Script"];
    for (heading, text) in headings.into_iter().zip([&report.repeat, &report.debug, script]) {
        writeln!(page, "<h2>{heading}</h2>\n<pre>{}</pre>", encode_text(text))?;
    }
    Ok(page)
}

fn row(tag: &str, cells: [String; 4]) -> String {
    format!("<tr>{}</tr>", cells.map(|cell| format!("<{tag}>{}</{tag}>", encode_text(&cell))).concat())
}
