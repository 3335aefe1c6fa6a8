//! The syntax tree of plain Puppet. Every `at` is an offset in the text, and every name is normalized.

use crate::catalog::puppet::Value;

#[derive(Debug, Default)]
pub struct Program {
    pub main: Vec<Statement>,
    /// Nested ones too, under their full names.
    pub definitions: Vec<Definition>,
}

/// A class or a defined type.
#[derive(Debug)]
pub struct Definition {
    pub at: usize,
    pub name: String,
    pub is_class: bool,
    pub parent: Option<String>,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub data_type: Option<Expression>,
    pub default: Option<Expression>,
}

#[derive(Debug)]
pub enum Statement {
    Assignment {
        at: usize,
        name: String,
        value: Expression,
    },
    Defaults {
        at: usize,
        kind: String,
        attributes: Vec<Attribute>,
    },
    /// A lone declaration is a chain without arrows.
    Chain {
        first: Operand,
        rest: Vec<(Arrow, Operand)>,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct Arrow {
    pub at: usize,
    pub refresh: bool,
    pub points_left: bool,
}

#[derive(Debug)]
pub enum Operand {
    Resources { at: usize, kind: String, is_virtual: bool, bodies: Vec<Body> },
    Collector { at: usize, kind: String, query: Option<Query<Expression>>, overrides: Vec<Attribute> },
    Override { targets: Expression, attributes: Vec<Attribute> },
    Call { function: Function, arguments: Vec<Expression> },
    References(Expression),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Function {
    Include,
    Contain,
    Require,
    Realize,
}

#[derive(Debug)]
pub struct Body {
    /// `None` for `default:`.
    pub titles: Option<Expression>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Attribute {
    pub at: usize,
    /// `None` for `* => $hash`.
    pub name: Option<String>,
    /// `+>`.
    pub appends: bool,
    pub value: Expression,
}

#[derive(Debug)]
pub enum Query<V> {
    Comparison { attribute: String, equal: bool, value: V },
    All(Vec<Query<V>>),
    Any(Vec<Query<V>>),
}

#[derive(Debug)]
pub struct Expression {
    pub at: usize,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Literal(Value),
    Interpolated(Vec<Expression>),
    Variable(String),
    Array(Vec<Expression>),
    Hash(Vec<(Expression, Expression)>),
    /// `Package['app']` or `Optional[String]`, with the name as it was written.
    Type(String, Vec<Expression>),
    /// `$hash['key'][0]`.
    Element(Box<Expression>, Vec<Expression>),
    Sensitive(Box<Expression>),
}
