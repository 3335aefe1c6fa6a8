//! Command-line options as `getopt_long` reads them.

/// An option is known by the first of its names.
pub struct Options<'w> {
    given: Vec<(&'static str, &'w str)>,
    pub operands: Vec<&'w str>,
}

impl<'w> Options<'w> {
    /// `known` reads like `f|force m|mode=`, where `=` marks one that takes a value. Any other option gives `None`.
    pub fn parse(arguments: &'w [String], known: &'static str) -> Option<Self> {
        let look_up = |name: &str| {
            let option =
                known.split(' ').find(|option| option.trim_end_matches('=').split('|').any(|known| known == name))?;
            Some((option.split(['|', '=']).next()?, option.ends_with('=')))
        };
        let mut options = Self { given: Vec::new(), operands: Vec::new() };
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                options.operands.extend(&mut words);
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let (name, takes_value) = look_up(name)?;
                options.given.push((name, if takes_value { attached.or_else(|| words.next())? } else { "" }));
            } else if let Some(mut letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                while !letters.is_empty() {
                    let (letter, rest) = letters.split_at_checked(1)?;
                    let (name, takes_value) = look_up(letter)?;
                    let value = match (takes_value, rest) {
                        (false, _) => "",
                        (true, "") => words.next()?,
                        (true, attached) => attached,
                    };
                    options.given.push((name, value));
                    letters = if takes_value { "" } else { rest };
                }
            } else {
                options.operands.push(word);
            }
        }
        Some(options)
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'w str> {
        self.given.iter().filter(move |(given, _)| *given == name).map(|(_, value)| *value)
    }

    pub fn value(&self, name: &str) -> Option<&'w str> {
        self.values(name).last()
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }
}
