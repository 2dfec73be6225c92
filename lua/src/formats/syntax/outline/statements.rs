//! Statements, which declare locals and assign to variables.

use super::expressions::Expression;
use super::parser::Parser;

impl<'a> Parser<'a> {
    /// Statements up to the end of their block. The caller ends their scope.
    pub(super) fn block(&mut self) -> Option<()> {
        while !self.at_block_end() {
            self.nested(Self::statement)?;
        }
        Some(())
    }

    /// From the parameters to the `end`.
    pub(super) fn function_body(&mut self, is_method: bool) -> Option<()> {
        let mut parameters = Vec::from_iter(is_method.then_some("self"));
        self.expect("(")?;
        if !self.accept(")") {
            parameters.extend(self.list(Self::parameter)?);
            self.expect(")")?;
        }
        let was_in_function = std::mem::replace(&mut self.in_function, true);
        self.scoped(&parameters, Self::block)?;
        self.in_function = was_in_function;
        self.expect("end")
    }

    fn parameter(&mut self) -> Option<&'a str> {
        if self.accept("...") { Some("...") } else { Some(self.name()?.text) }
    }

    fn at_block_end(&self) -> bool {
        matches!(self.peek_text(0), "" | "end" | "else" | "elseif" | "until")
    }

    fn statement(&mut self) -> Option<()> {
        let rest: fn(&mut Self) -> Option<()> = match self.peek_text(0) {
            ";" | "break" => |_| Some(()),
            "goto" => |parser| parser.name().map(drop),
            "::" => |parser| parser.name().and_then(|_| parser.expect("::")),
            "do" => |parser| parser.scoped(&[], Self::block).and_then(|()| parser.expect("end")),
            "while" => |parser| parser.expression().and_then(|_| parser.loop_body(&[])),
            "repeat" => |parser| parser.scoped(&[], Self::repeat_loop),
            "for" => Self::for_loop,
            "if" => Self::branches,
            "function" => Self::function_statement,
            "local" => Self::local_statement,
            "return" => Self::return_statement,
            _ => return self.call_or_assignment(),
        };
        self.advance();
        rest(self)
    }

    fn loop_body(&mut self, variables: &[&'a str]) -> Option<()> {
        self.expect("do")?;
        self.scoped(variables, Self::block)?;
        self.expect("end")
    }

    /// The condition sees the locals of the body.
    fn repeat_loop(&mut self) -> Option<()> {
        self.block()?;
        self.expect("until")?;
        self.expression().map(drop)
    }

    fn for_loop(&mut self) -> Option<()> {
        let variables = self.list(|parser| Some(parser.name()?.text))?;
        self.accept_any(&["=", "in"]).then_some(())?;
        self.list(Self::expression)?;
        self.loop_body(&variables)
    }

    fn branches(&mut self) -> Option<()> {
        loop {
            self.expression()?;
            self.expect("then")?;
            self.scoped(&[], Self::block)?;
            if !self.accept("elseif") {
                break;
            }
        }
        if self.accept("else") {
            self.scoped(&[], Self::block)?;
        }
        self.expect("end")
    }

    fn function_statement(&mut self) -> Option<()> {
        let mut target = self.variable()?;
        let mut is_method = false;
        while !is_method && matches!(self.peek_text(0), "." | ":") {
            is_method = self.advance()?.text == ":";
            target = self.named_field(target)?;
        }
        self.assign(target)?;
        self.function_body(is_method)
    }

    /// A local function sees itself. Other locals are not in scope in their own values.
    fn local_statement(&mut self) -> Option<()> {
        if self.accept("function") {
            let name = self.name()?;
            self.scopes.declare(name.text, None);
            return self.function_body(false);
        }
        let locals = self.list(Self::name_and_attribute)?;
        let mut values = if self.accept("=") { self.list(Self::expression)? } else { Vec::new() }.into_iter();
        for (name, is_constant) in locals {
            self.scopes.declare(name, values.next().and_then(Expression::into_text).filter(|_| is_constant));
        }
        Some(())
    }

    /// A local's name, and whether it is `<const>`.
    fn name_and_attribute(&mut self) -> Option<(&'a str, bool)> {
        let name = self.name()?.text;
        if !self.accept("<") {
            return Some((name, false));
        }
        let attribute = self.name()?.text;
        self.expect(">")?;
        Some((name, attribute == "const"))
    }

    fn return_statement(&mut self) -> Option<()> {
        if !self.at_block_end() && self.peek_text(0) != ";" {
            self.list(Self::expression)?;
        }
        self.accept(";");
        self.at_block_end().then_some(())
    }

    fn call_or_assignment(&mut self) -> Option<()> {
        let targets = self.list(Self::suffixed)?;
        if let [Expression::Call] = targets[..] {
            return Some(());
        }
        self.expect("=")?;
        for target in targets {
            self.assign(target)?;
        }
        self.list(Self::expression).map(drop)
    }

    fn assign(&mut self, target: Expression) -> Option<()> {
        match target {
            Expression::Global { name, .. } => {
                self.set_field(&name);
                self.outline.globals_set.insert(name);
            }
            Expression::Field(name) => self.set_field(&name),
            Expression::Call => return None,
            _ => {}
        }
        Some(())
    }
}
