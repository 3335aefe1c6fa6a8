//! A file's `mode`: octal, or symbolic as in `u=rw,go-w`.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mode {
    Octal(u32),
    Symbolic(String),
}

impl Mode {
    pub fn parse(text: &str) -> Option<Self> {
        let is_clause = |clause: &str| {
            let actions = clause.trim_start_matches(['u', 'g', 'o', 'a']);
            actions.starts_with(['-', '+', '=']) && actions.chars().all(|letter| "-=+rstwxXugo".contains(letter))
        };
        if text.bytes().all(|digit| digit.is_ascii_digit()) {
            u32::from_str_radix(text, 8).ok().filter(|bits| *bits <= 0o7777).map(Self::Octal)
        } else {
            text.split(',').all(is_clause).then(|| Self::Symbolic(text.into()))
        }
    }

    /// As a report gives the desired value.
    pub fn shown(&self, is_folder: bool) -> String {
        match self {
            Self::Octal(_) => format!("{:04o}", self.applied_to(0, is_folder)),
            Self::Symbolic(text) => text.clone(),
        }
    }

    /// The bits that a file with the bits `current` should have. Whoever may read a folder may enter it.
    pub fn applied_to(&self, current: u32, is_folder: bool) -> u32 {
        match self {
            Self::Octal(bits) if is_folder => bits | (bits & 0o444) >> 2,
            Self::Octal(bits) => *bits,
            Self::Symbolic(text) => {
                let searchable = is_folder || current & 0o111 != 0;
                text.split(',').fold(current, |bits, clause| apply_clause(clause, bits, searchable))
            }
        }
    }
}

fn apply_clause(clause: &str, before: u32, searchable: bool) -> u32 {
    const CLASSES: [(char, u32, u32); 3] = [('u', 6, 0o4000), ('g', 3, 0o2000), ('o', 0, 0o1000)];
    let actions = clause.trim_start_matches(['u', 'g', 'o', 'a']);
    let who = &clause[..clause.len() - actions.len()];
    let mut bits = before;
    for (_, shift, special) in CLASSES.iter().filter(|(class, ..)| who.is_empty() || who.contains([*class, 'a'])) {
        let mut removing = false;
        for letter in actions.chars() {
            let mask = match letter {
                '-' | '+' | '=' => {
                    removing = letter == '-';
                    bits &= if letter == '=' { !(0o7 << shift) } else { !0 };
                    continue;
                }
                'r' => 0o4 << shift,
                'w' => 0o2 << shift,
                'x' => 0o1 << shift,
                'X' => u32::from(searchable) << shift,
                's' => *special,
                't' => 0o1000,
                _ => CLASSES.iter().find(|class| class.0 == letter).map_or(0, |from| (before >> from.1 & 0o7) << shift),
            };
            bits = if removing { bits & !mask } else { bits | mask };
        }
    }
    bits
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("0640", 0o777, false, 0o640)]
    #[case("0640", 0o777, true, 0o750)]
    #[case("u=rw,go=", 0o755, false, 0o600)]
    #[case("+x", 0o644, false, 0o755)]
    #[case("a+X", 0o644, false, 0o644)]
    #[case("a+X", 0o644, true, 0o755)]
    #[case("g=u,o-r", 0o644, false, 0o660)]
    #[case("g+s,+t", 0o755, true, 0o3755)]
    fn gives_the_bits(#[case] mode: &str, #[case] current: u32, #[case] is_folder: bool, #[case] bits: u32) {
        assert_eq!(Mode::parse(mode).unwrap().applied_to(current, is_folder), bits);
    }

    #[rstest]
    #[case("")]
    #[case("0899")]
    #[case("rw")]
    #[case("u+q")]
    fn refuses_other_text(#[case] mode: &str) {
        assert_eq!(Mode::parse(mode), None);
    }
}
