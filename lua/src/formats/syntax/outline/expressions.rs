//! Expressions. No value is computed, so the precedence of operators does not matter.

use std::rc::Rc;

use super::parser::Parser;
use super::{Fields, MethodCall};
use crate::formats::syntax::lexer::Kind;
use crate::formats::syntax::strings::string_value;

const UNARY: [&str; 4] = ["not", "-", "#", "~"];
const BINARY: [&str; 21] = [
    "+", "-", "*", "/", "//", "%", "^", "..", "==", "~=", "<", "<=", ">", ">=", "and", "or", "&", "|", "~", "<<", ">>",
];
/// A longer key in brackets counts as unknown. Otherwise each use of a long constant would cost its whole length.
const MAX_KEY_BYTES: usize = 256;

/// As much as is known of an expression.
pub(super) enum Expression {
    /// What follows decides whether it is read or set.
    Global {
        name: Rc<str>,
        line: u32,
    },
    /// The `_ENV` that holds the globals.
    Environment,
    /// A named field of any other table.
    Field(Rc<str>),
    Text(Rc<str>),
    Number,
    /// A constructor whose keys are all known.
    Table(Fields),
    Call,
    Other,
}

impl Expression {
    pub fn into_text(self) -> Option<Rc<str>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn into_key(self) -> Option<Rc<str>> {
        self.into_text().filter(|key| key.len() <= MAX_KEY_BYTES)
    }
}

impl Parser<'_> {
    /// An expression whose value is used.
    pub(super) fn expression(&mut self) -> Option<Expression> {
        self.nested(|parser| {
            let mut expression = parser.operand()?;
            while parser.accept_any(&BINARY) {
                parser.operand()?;
                expression = Expression::Other;
            }
            Some(expression)
        })
    }

    /// A name or a parenthesis, with its fields and calls. The caller reads the result, or assigns to it.
    pub(super) fn suffixed(&mut self) -> Option<Expression> {
        let mut expression = if self.accept("(") { self.expression_before(")")? } else { self.variable()? };
        while let Some(token) = self.peek() {
            expression = if self.accept(".") {
                self.named_field(expression)?
            } else if self.accept("[") {
                let table = self.read(expression);
                let key = self.expression_before("]")?.into_key();
                key.map_or(Expression::Other, |key| field(&table, key, token.line))
            } else if self.accept(":") {
                self.read(expression);
                self.method_call()?
            } else if token.kind == Kind::String || matches!(token.text, "(" | "{") {
                self.read(expression);
                self.arguments()?;
                Expression::Call
            } else {
                break;
            };
        }
        Some(expression)
    }

    pub(super) fn variable(&mut self) -> Option<Expression> {
        let name = self.name()?;
        Some(match self.scopes.get(name.text) {
            Some(local) => local.constant.clone().map_or(Expression::Other, Expression::Text),
            None if name.text == "_ENV" => Expression::Environment,
            None if self.scopes.get("_ENV").is_some() => Expression::Field(name.text.into()),
            None => Expression::Global { name: name.text.into(), line: name.line },
        })
    }

    /// The field of `table` that the next token names.
    pub(super) fn named_field(&mut self, table: Expression) -> Option<Expression> {
        let name = self.name()?;
        if let Expression::Global { name: global, .. } = &table {
            self.outline.global_fields.entry((global.clone(), name.text)).or_insert(name.line);
        }
        Some(field(&self.read(table), name.text.into(), name.line))
    }

    pub(super) fn set_field(&mut self, name: &Rc<str>) {
        if self.in_function {
            self.outline.fields_set.insert(name.clone());
        }
    }

    /// Notes that the value of `expression` is used, and gives what is known of that value.
    fn read(&mut self, expression: Expression) -> Expression {
        match expression {
            Expression::Global { name, line } => {
                self.outline.globals_read.entry(name).or_insert(line);
                Expression::Other
            }
            Expression::Field(_) | Expression::Call => Expression::Other,
            value => value,
        }
    }

    fn expression_before(&mut self, closer: &str) -> Option<Expression> {
        self.expression().filter(|_| self.accept(closer))
    }

    fn operand(&mut self) -> Option<Expression> {
        let mut has_operator = false;
        while self.accept_any(&UNARY) {
            has_operator = true;
        }
        let token = self.peek()?;
        let value = match (token.kind, token.text) {
            (Kind::String, _) => Expression::Text(string_value(&self.advance()?)?.into()),
            (Kind::Number, _) => self.advance().map(|_| Expression::Number)?,
            (_, "{") => self.constructor()?,
            _ if self.accept_any(&["nil", "true", "false", "..."]) => Expression::Other,
            _ if self.accept("function") => self.function_body(false).map(|()| Expression::Other)?,
            _ => self.suffixed().map(|expression| self.read(expression))?,
        };
        Some(if has_operator { Expression::Other } else { value })
    }

    fn method_call(&mut self) -> Option<Expression> {
        let method = self.name()?;
        let mut arguments = self.arguments()?;
        let options = match &mut arguments[..] {
            [] | [Expression::Text(_)] => Some(Fields::new()),
            [Expression::Table(fields)] | [_, Expression::Table(fields)] => Some(std::mem::take(fields)),
            _ => None,
        };
        if self.in_function {
            let name = arguments.into_iter().nth((method.text == "when").into()).and_then(Expression::into_text);
            self.outline.method_calls.push(MethodCall { method: method.text, line: method.line, name, options });
        }
        Some(Expression::Call)
    }

    fn arguments(&mut self) -> Option<Vec<Expression>> {
        if self.peek()?.kind == Kind::String || self.peek_text(0) == "{" {
            return Some(vec![self.operand()?]);
        }
        self.expect("(")?;
        let arguments = if self.peek_text(0) == ")" { Vec::new() } else { self.list(Self::expression)? };
        self.expect(")").map(|()| arguments)
    }

    fn constructor(&mut self) -> Option<Expression> {
        let mut fields = Fields::new();
        let mut keys_are_known = true;
        self.expect("{")?;
        while self.peek_text(0) != "}" {
            let key = self.constructor_key()?;
            let value = self.expression()?;
            let is_number = matches!(key, Expression::Number);
            if let Some(name) = key.into_key() {
                self.set_field(&name);
                fields.insert(name, value.into_text());
            } else {
                keys_are_known &= is_number;
            }
            if !self.accept_any(&[",", ";"]) {
                break;
            }
        }
        self.expect("}")?;
        Some(if keys_are_known { Expression::Table(fields) } else { Expression::Other })
    }

    /// Reads up to an entry's value. The key of an entry that has none written is a number.
    fn constructor_key(&mut self) -> Option<Expression> {
        let key = if self.accept("[") {
            self.expression_before("]")?
        } else if self.peek_text(1) == "=" && self.peek()?.kind == Kind::Name {
            Expression::Text(self.name()?.text.into())
        } else {
            return Some(Expression::Number);
        };
        self.expect("=").map(|()| key)
    }
}

fn field(table: &Expression, name: Rc<str>, line: u32) -> Expression {
    match table {
        Expression::Environment => Expression::Global { name, line },
        _ => Expression::Field(name),
    }
}
