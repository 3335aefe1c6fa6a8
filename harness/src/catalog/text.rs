//! Catalog text that may be pieced together from several places in a scenario file.

use crate::error::Location;

#[derive(Debug, Clone, Default)]
pub struct Text {
    content: String,
    /// The offset at which each line starts, and where its first character stands in the user's file.
    lines: Vec<(usize, Location)>,
}

impl Text {
    /// Adds `piece`, whose first character stands at `start`. Later lines are taken to be indented alike.
    pub fn push(&mut self, piece: &str, start: &Location) {
        if !self.content.is_empty() && !self.content.ends_with('\n') {
            self.content.push('\n');
        }
        for (line, text) in (start.line..).zip(piece.split_inclusive('\n')) {
            self.lines.push((self.content.len(), Location { line, ..start.clone() }));
            self.content.push_str(text);
        }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Where the byte at `offset` stands in the user's file.
    pub fn locate(&self, offset: usize) -> Option<Location> {
        let index = self.lines.partition_point(|(start, _)| *start <= offset).checked_sub(1)?;
        let (start, location) = &self.lines[index];
        let before = self.content.get(*start..offset)?.chars().count();
        Some(Location { column: location.column + before as u32, ..location.clone() })
    }

    /// Where the text's own `line`, counted from 1 as the real tools do, stands in the user's file.
    pub fn locate_line(&self, line: usize) -> Option<Location> {
        self.lines.get(line.checked_sub(1)?).map(|(_, location)| location.clone())
    }
}
