//! Tokens to a syntax tree.

mod expressions;

use winnow::stream::{Stream, TokenSlice};

use super::lexer::{Kind, Token};
use super::syntax::{
    Arrow, Attribute, Body, Definition, Expression, Form, Operand, Parameter, Program, Query, Statement,
};
use super::{DEEPEST_NESTING, Outcome, Stop};
use crate::catalog::puppet::names::normalize;

/// Keywords of the wider language, and the other functions that need no parentheses.
const FOREIGN_STATEMENTS: [&str; 20] = [
    "if", "unless", "case", "node", "function", "type", "plan", "import", "tag", "debug", "info", "notice", "warning",
    "err", "fail", "break", "next", "return", "private", "attr",
];

pub fn parse(tokens: &[Token<'_>]) -> Outcome<Program> {
    let mut parser = Parser { tokens: TokenSlice::new(tokens), depth: 0, definitions: Vec::new() };
    let main = parser.statements(Some(""))?;
    parser.end()?;
    Ok(Program { main, definitions: parser.definitions })
}

struct Parser<'p, 't> {
    /// Ends with `End` or `Foreign`, which are never taken.
    tokens: TokenSlice<'p, Token<'t>>,
    depth: usize,
    definitions: Vec<Definition>,
}

impl<'p, 't> Parser<'p, 't> {
    fn peek(&self) -> &'p Token<'t> {
        self.tokens.peek_token().expect("the last token is never taken")
    }

    fn second(&self) -> Option<&Kind<'t>> {
        self.tokens.get(1).map(|token| &token.kind)
    }

    fn advance(&mut self) {
        self.tokens.next_token();
    }

    fn is_at(&self, text: &str) -> bool {
        matches!(self.peek().kind, Kind::Symbol(found) | Kind::Word(found) if found == text)
    }

    fn take(&mut self, text: &str) -> bool {
        self.is_at(text) && self.tokens.next_token().is_some()
    }

    fn expect(&mut self, symbol: &str) -> Outcome<()> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn end(&self) -> Outcome<()> {
        if matches!(self.peek().kind, Kind::End) { Ok(()) } else { Err(self.unexpected("nothing more")) }
    }

    fn word(&mut self, wanted: &str) -> Outcome<&'t str> {
        let Kind::Word(word) = self.peek().kind else { return Err(self.unexpected(wanted)) };
        self.advance();
        Ok(word)
    }

    /// The next token is a mistake, unless it could go on as an expression of the wider language.
    fn unexpected(&self, wanted: &str) -> Stop {
        let Token { kind, offset, .. } = self.peek();
        let found = match kind {
            Kind::Foreign(text)
            | Kind::Symbol(text @ ("==" | "!=" | "=~" | "*" | "-" | "(" | "@" | "->" | "~>" | "<-" | "<~" | "<|"))
            | Kind::Word(text @ ("and" | "or" | "in")) => return Stop::beyond(*offset, format!("`{text}`")),
            Kind::Word(text) | Kind::Type(text) | Kind::Symbol(text) => format!("`{text}`"),
            Kind::Variable(name) => format!("`${name}`"),
            Kind::Number(_) => "a number".to_owned(),
            Kind::Text(_) => "a string".to_owned(),
            Kind::End => "the end".to_owned(),
        };
        Stop::mistake(*offset, format!("expected {wanted}, found {found}"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(Stop::too_deep(self.peek().offset));
        }
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items between commas, up to and with `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            if !self.take(",") && !self.is_at(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// `namespace` is what the names of nested definitions start with; `None` where there may be none.
    fn statements(&mut self, namespace: Option<&str>) -> Outcome<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.is_at("}") && !matches!(self.peek().kind, Kind::End) {
            if self.is_at("define") || (self.is_at("class") && !matches!(self.second(), Some(Kind::Symbol("{")))) {
                self.nested(|parser| parser.definition(namespace))?;
            } else {
                statements.push(self.statement()?);
            }
            if self.take(";") && (self.is_at("}") || matches!(self.peek().kind, Kind::End)) {
                return Err(self.unexpected("a statement after `;`"));
            }
        }
        Ok(statements)
    }

    fn definition(&mut self, namespace: Option<&str>) -> Outcome<()> {
        let at = self.peek().offset;
        let namespace = namespace.ok_or_else(|| Stop::mistake(at, "a defined type can't hold a definition"))?;
        let is_class = self.word("`class`")? == "class";
        let name = format!("{namespace}{}", normalize(self.word("a name in lower case")?));
        if name.contains('-') {
            return Err(Stop::mistake(at, format!("`{name}` is not a valid name")).help("use `_` in place of `-`"));
        }
        let parameters = if self.take("(") { self.list(")", Self::parameter)? } else { Vec::new() };
        let parent = if is_class && self.take("inherits") { Some(normalize(self.word("a class")?)) } else { None };
        self.expect("{")?;
        let body = self.statements(is_class.then(|| format!("{name}::")).as_deref())?;
        self.expect("}")?;
        self.definitions.push(Definition { at, name, is_class, parent, parameters, body });
        Ok(())
    }

    fn parameter(&mut self) -> Outcome<Parameter> {
        let data_type = matches!(self.peek().kind, Kind::Type(_)).then(|| self.expression()).transpose()?;
        let Kind::Variable(name) = self.peek().kind else { return Err(self.unexpected("a parameter such as `$port`")) };
        self.advance();
        let default = self.take("=").then(|| self.expression()).transpose()?;
        Ok(Parameter { name: name.to_owned(), data_type, default })
    }

    fn statement(&mut self) -> Outcome<Statement> {
        let at = self.peek().offset;
        match (&self.peek().kind, self.second()) {
            (Kind::Variable(name), Some(Kind::Symbol("="))) => {
                self.tokens.next_slice(2);
                let value = self.expression()?;
                if self.is_at("=") || self.is_at("{") {
                    return Err(Stop::beyond(at, "this assignment"));
                }
                Ok(Statement::Assignment { at, name: (*name).to_owned(), value })
            }
            (Kind::Type(kind), Some(Kind::Symbol("{"))) => {
                self.advance();
                Ok(Statement::Defaults { at, kind: normalize(kind), attributes: self.braced_attributes()? })
            }
            _ => self.chain(),
        }
    }

    fn chain(&mut self) -> Outcome<Statement> {
        let (first, mut rest) = (self.operand()?, Vec::new());
        while let Kind::Symbol(arrow @ ("->" | "~>" | "<-" | "<~")) = self.peek().kind {
            let at = self.peek().offset;
            self.advance();
            rest.push((
                Arrow { at, refresh: arrow.contains('~'), points_left: arrow.starts_with('<') },
                self.operand()?,
            ));
        }
        match &first {
            Operand::References(value) if rest.is_empty() && self.is_at("=") => Err(match value.form {
                Form::Array(_) => Stop::beyond(value.at, "this assignment"),
                _ => Stop::mistake(value.at, "only a variable such as `$port` can be assigned to"),
            }),
            // Puppet lets a file end with a value that has no effect.
            Operand::References(Expression { form: Form::Type(..), .. }) if matches!(self.peek().kind, Kind::End) => {
                Ok(Statement::Chain { first, rest })
            }
            Operand::References(_) if rest.is_empty() => Err(self.unexpected("`{` or an arrow")),
            _ => Ok(Statement::Chain { first, rest }),
        }
    }

    fn operand(&mut self) -> Outcome<Operand> {
        let at = self.peek().offset;
        let is_virtual = self.take("@");
        match (&self.peek().kind, self.second()) {
            (Kind::Word(word), _) if FOREIGN_STATEMENTS.contains(word) => Err(Stop::beyond(at, format!("`{word}`"))),
            (Kind::Word(kind), Some(Kind::Symbol("{"))) => {
                self.tokens.next_slice(2);
                Ok(Operand::Resources { at, kind: normalize(kind), is_virtual, bodies: self.bodies()? })
            }
            _ if is_virtual => Err(Stop::beyond(at, "an exported resource")),
            (Kind::Word(word), _) if let Ok(function) = word.parse() => {
                self.advance();
                Ok(Operand::Call { function, arguments: self.arguments()? })
            }
            (Kind::Word(word), Some(Kind::Word(_) | Kind::Text(_))) => {
                Err(Stop::mistake(at, format!("`{word}` does not start a statement"))
                    .help("a resource reads `package { 'app': }`")
                    .suggest(word, ["include", "contain", "require", "realize", "class", "define"]))
            }
            (Kind::Type(kind), Some(Kind::Symbol("<|"))) => {
                self.tokens.next_slice(2);
                let query = (!self.is_at("|>")).then(|| self.query()).transpose()?;
                self.expect("|>")?;
                let overrides = if self.is_at("{") { self.braced_attributes()? } else { Vec::new() };
                Ok(Operand::Collector { at, kind: normalize(kind), query, overrides })
            }
            _ => {
                let targets = self.expression()?;
                match (self.is_at("{"), &targets.form) {
                    (true, Form::Type(_, titles)) if !titles.is_empty() => {
                        Ok(Operand::Override { targets, attributes: self.braced_attributes()? })
                    }
                    (true, _) => Err(Stop::beyond(at, "a computed resource type")),
                    (false, _) => Ok(Operand::References(targets)),
                }
            }
        }
    }

    fn arguments(&mut self) -> Outcome<Vec<Expression>> {
        if self.take("(") {
            return if self.is_at(")") { Err(self.unexpected("a value")) } else { self.list(")", Self::expression) };
        }
        let mut arguments = vec![self.expression()?];
        while self.take(",") {
            arguments.push(self.expression()?);
        }
        if ["->", "~>", "<-", "<~"].iter().any(|arrow| self.is_at(arrow)) {
            return Err(Stop::mistake(self.peek().offset, "in a chain, a call needs its parentheses"));
        }
        Ok(arguments)
    }

    fn bodies(&mut self) -> Outcome<Vec<Body>> {
        let mut bodies = Vec::new();
        loop {
            let titles = (!self.take("default")).then(|| self.expression()).transpose()?;
            if !self.take(":") {
                return Err(self.unexpected("`:` after the title"));
            }
            bodies.push(Body { titles, attributes: self.attributes()? });
            if !self.take(";") || self.is_at("}") {
                self.expect("}")?;
                return Ok(bodies);
            }
        }
    }

    fn braced_attributes(&mut self) -> Outcome<Vec<Attribute>> {
        self.expect("{")?;
        if matches!(self.second(), Some(Kind::Symbol(":"))) || self.is_at("[") {
            return Err(Stop::beyond(self.peek().offset, "a declaration whose type has a capital"));
        }
        let attributes = self.attributes()?;
        self.expect("}")?;
        Ok(attributes)
    }

    fn attributes(&mut self) -> Outcome<Vec<Attribute>> {
        let mut attributes = Vec::new();
        if self.take(",") {
            return Ok(attributes);
        }
        while !self.is_at("}") && !self.is_at(";") {
            let at = self.peek().offset;
            let name = (!self.take("*")).then(|| self.word("a parameter or `}`")).transpose()?.map(str::to_owned);
            let appends = self.take("+>");
            if !appends {
                self.expect("=>")?;
            }
            attributes.push(Attribute { at, name, appends, value: self.expression()? });
            if !self.take(",") && !self.is_at("}") && !self.is_at(";") {
                return Err(self.unexpected("`,` or `}`"));
            }
        }
        Ok(attributes)
    }

    fn query(&mut self) -> Outcome<Query<Expression>> {
        let all = |parser: &mut Self| parser.joined("and", Query::All, Self::comparison);
        self.nested(|parser| parser.joined("or", Query::Any, all))
    }

    fn joined(
        &mut self,
        keyword: &str,
        join: fn(Vec<Query<Expression>>) -> Query<Expression>,
        part: impl Fn(&mut Self) -> Outcome<Query<Expression>>,
    ) -> Outcome<Query<Expression>> {
        let mut parts = vec![part(self)?];
        while self.take(keyword) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.swap_remove(0) } else { join(parts) })
    }

    fn comparison(&mut self) -> Outcome<Query<Expression>> {
        if self.take("(") {
            let query = self.query()?;
            self.expect(")")?;
            return Ok(query);
        }
        let attribute = self.word("a parameter, `title` or `tag`")?.to_owned();
        let equal = !self.take("!=");
        if equal {
            self.expect("==")?;
        }
        Ok(Query::Comparison { attribute, equal, value: self.expression()? })
    }
}
