//! The part of the grammar that makes values.

use winnow::stream::TokenSlice;

use super::Parser;
use crate::catalog::puppet::Value;
use crate::catalog::puppet::manifest::lexer::{Kind, Piece, Token};
use crate::catalog::puppet::manifest::syntax::{Expression, Form};
use crate::catalog::puppet::manifest::{Outcome, Stop};

impl<'p, 't> Parser<'p, 't> {
    pub(super) fn expression(&mut self) -> Outcome<Expression> {
        self.nested(|parser| {
            let at = parser.peek().offset;
            let form = parser.primary()?;
            parser.elements(Expression { at, form })
        })
    }

    fn take_subscript(&mut self) -> bool {
        !self.peek().follows_space && self.take("[")
    }

    fn elements(&mut self, whole: Expression) -> Outcome<Expression> {
        let (at, mut keys) = (whole.at, Vec::new());
        while self.take_subscript() {
            keys.push(self.expression()?);
            if !self.take("]") {
                return Err(Stop::beyond(at, "a slice"));
            }
        }
        Ok(if keys.is_empty() { whole } else { Expression { at, form: Form::Element(Box::new(whole), keys) } })
    }

    fn primary(&mut self) -> Outcome<Form> {
        let Token { kind, offset, .. } = self.peek();
        let is_call = matches!(self.tokens.get(1), Some(Token { kind: Kind::Symbol("("), .. }));
        match (kind, self.second()) {
            (Kind::Word(name) | Kind::Type(name), _) if is_call && *name != "Sensitive" => {
                return Err(Stop::beyond(*offset, format!("the function `{name}`")));
            }
            (Kind::Word(word @ ("if" | "unless" | "case" | "default")), _)
            | (Kind::Word(word), Some(Kind::Symbol("{"))) => {
                return Err(Stop::beyond(*offset, format!("`{word}` in a value")));
            }
            (Kind::Symbol("-"), Some(Kind::Number(_))) | (Kind::Symbol("[" | "{" | "("), _) => {}
            (Kind::Symbol(_) | Kind::Foreign(_) | Kind::End, _)
            | (
                Kind::Word(
                    "class" | "define" | "inherits" | "node" | "type" | "function" | "else" | "elsif" | "and" | "or"
                    | "in",
                ),
                _,
            ) => {
                return Err(self.unexpected("a value"));
            }
            _ => {}
        }
        self.advance();
        Ok(match kind {
            Kind::Word("undef") => Form::Literal(Value::Undef),
            Kind::Word(truth @ ("true" | "false")) => Form::Literal(Value::Bool(*truth == "true")),
            Kind::Word(word) => Form::Literal(Value::Text((*word).to_owned())),
            Kind::Number(number) => Form::Literal(Value::Number(number.clone())),
            Kind::Variable(name) => Form::Variable((*name).to_owned()),
            Kind::Text(pieces) => self.string(pieces, *offset)?,
            Kind::Type(_) if is_call => {
                Form::Sensitive(Box::new(self.primary().map(|form| Expression { at: *offset, form })?))
            }
            Kind::Type(name) => {
                let arguments = if self.take_subscript() { self.list("]", Self::expression)? } else { Vec::new() };
                Form::Type((*name).to_owned(), arguments)
            }
            Kind::Symbol("[") => Form::Array(self.list("]", Self::expression)?),
            Kind::Symbol("{") => Form::Hash(self.list("}", Self::entry)?),
            Kind::Symbol("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.form
            }
            _ => match self.primary()? {
                Form::Literal(Value::Number(number)) if number != "0" => {
                    Form::Literal(Value::Number(format!("-{number}")))
                }
                zero => zero,
            },
        })
    }

    fn entry(&mut self) -> Outcome<(Expression, Expression)> {
        let key = self.expression()?;
        self.expect("=>")?;
        Ok((key, self.expression()?))
    }

    fn string(&mut self, pieces: &'p [Piece<'t>], at: usize) -> Outcome<Form> {
        let part = |piece: &'p Piece<'t>| match piece {
            Piece::Literal(text) => Ok(Expression { at, form: Form::Literal(Value::Text(text.clone())) }),
            Piece::Code(tokens) => {
                Parser { tokens: TokenSlice::new(tokens), depth: self.depth, definitions: Vec::new() }.interpolation()
            }
        };
        match pieces {
            [only] => part(only).map(|literal| literal.form),
            _ => pieces.iter().map(part).collect::<Outcome<_>>().map(Form::Interpolated),
        }
    }

    /// Inside `${…}`, a leading name needs no dollar sign.
    fn interpolation(&mut self) -> Outcome<Expression> {
        let at = self.peek().offset;
        let name = match (&self.peek().kind, self.second()) {
            (Kind::Word("true" | "false"), _) => None,
            (Kind::Word(name), Some(Kind::End | Kind::Symbol("["))) => Some(*name),
            (Kind::Number(name), Some(Kind::End)) => Some(name.as_str()),
            _ => None,
        };
        let value = match name {
            Some(name) => {
                self.advance();
                self.elements(Expression { at, form: Form::Variable(name.to_owned()) })?
            }
            None => self.expression()?,
        };
        if matches!(self.peek().kind, Kind::End) { Ok(value) } else { Err(self.unexpected("`}`")) }
    }
}
