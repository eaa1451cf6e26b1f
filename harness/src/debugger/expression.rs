//! StartConditions and values: integer expressions with Rust's operators and precedence.

use anyhow::{Context, Result, bail, ensure};
use godmom_core::profile::layout::Type;
use godmom_core::register::Register;

use super::place::{Place, number};
use super::scope::Scope;

/// Expressions nest as deeply as they are long.
const LONGEST: usize = 500;

/// From the loosest binding to the tightest. An operator that begins another comes after it.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The names of memory operands, with their sizes in bytes.
pub(super) const WIDTHS: [(&str, u16); 3] = [("byte", 1), ("word", 2), ("dword", 4)];

#[derive(Clone)]
pub(super) enum Expression {
    Number(i64),
    Register(Register),
    Field(String),
    Memory(Place, u16),
    Clock,
    Step,
    /// The byte that a watchpoint or a port breakpoint saw.
    Value,
    Binary(&'static str, Box<[Expression; 2]>),
}

impl Expression {
    /// Parses lower-case text. Every name is checked now.
    pub fn parse(text: &str, scope: &Scope) -> Result<Expression> {
        ensure!(text.len() <= LONGEST, "an expression may have {LONGEST} characters");
        let mut parser = Parser { rest: text.trim(), scope };
        let expression = parser.binary(0)?;
        ensure!(parser.rest.is_empty(), "expected an operator at `{}`", parser.rest);
        Ok(expression)
    }

    pub fn evaluate(&self, scope: &Scope, value: Option<u8>) -> Result<i64> {
        Ok(match self {
            Expression::Number(number) => *number,
            Expression::Register(register) => register.get(scope.machine.registers()).into(),
            Expression::Field(path) => {
                let value = scope.value(path)?;
                value.as_i64().unwrap_or((value == true).into())
            }
            Expression::Memory(place, size) => {
                let at = place.far(scope)?;
                let bytes = (0..*size).rev().map(|offset| scope.machine.peek(at.plus(offset).linear()));
                bytes.fold(0, |high, byte| high << 8 | i64::from(byte))
            }
            Expression::Clock => scope.machine.clock() as i64,
            Expression::Step => scope.edge.map_or(0, |edge| edge.step as i64),
            Expression::Value => value.context("`value` is only for watchpoints and ports")?.into(),
            Expression::Binary(operator, operands) => {
                match (*operator, operands[0].evaluate(scope, value)?) {
                    ("&&", 0) => 0,
                    ("||", left) if left != 0 => 1,
                    (_, left) => apply(operator, left, operands[1].evaluate(scope, value)?)?,
                }
            }
        })
    }

    fn binary(operator: &'static str, left: Expression, right: Expression) -> Expression {
        Expression::Binary(operator, Box::new([left, right]))
    }
}

/// `value`, if it fits in so many bits, with a sign or without.
pub(super) fn fitted(value: i64, bits: u32) -> Result<i64> {
    let range = if bits == 1 { 0 } else { -(1 << (bits - 1)) }..=(1 << bits) - 1;
    ensure!(range.contains(&value), "{value} is not from {} to {}", range.start(), range.end());
    Ok(value)
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64> {
    let shift = u32::try_from(right).ok();
    let result = match operator {
        "||" | "&&" => Some((right != 0).into()),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "&" => Some(left & right),
        "<<" => shift.and_then(|shift| left.checked_shl(shift)),
        ">>" => shift.and_then(|shift| left.checked_shr(shift)),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    };
    result.with_context(|| format!("{left} {operator} {right} has no value"))
}

struct Parser<'a> {
    rest: &'a str,
    scope: &'a Scope<'a>,
}

impl<'a> Parser<'a> {
    /// An expression whose operators bind at least as tightly as those of `loosest`.
    fn binary(&mut self, loosest: usize) -> Result<Expression> {
        let mut left = self.operand()?;
        while let Some((level, operator)) = self.next_operator().filter(|(level, _)| *level >= loosest) {
            self.eat(operator);
            left = Expression::binary(operator, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    fn next_operator(&self) -> Option<(usize, &'static str)> {
        let all = LEVELS.iter().enumerate().flat_map(|(level, all)| all.iter().map(move |one| (level, *one)));
        all.filter(|(_, operator)| self.rest.starts_with(operator)).max_by_key(|(_, operator)| operator.len())
    }

    fn operand(&mut self) -> Result<Expression> {
        for (sign, operator, other) in [("-", "-", 0), ("!", "==", 0), ("~", "^", -1)] {
            if self.eat(sign) {
                return Ok(Expression::binary(operator, Expression::Number(other), self.operand()?));
            }
        }
        if self.eat("(") {
            let inner = self.binary(0)?;
            ensure!(self.eat(")"), "a `)` is missing");
            return Ok(inner);
        }
        let word = self.word();
        if let Some((size, inside)) = WIDTHS.iter().find_map(|(name, size)| {
            Some((*size, word.strip_prefix(name)?.strip_prefix('[')?.strip_suffix(']')?))
        }) {
            return Ok(Expression::Memory(Place::parse(&inside.replace(' ', ""), self.scope)?, size));
        }
        self.name(word)
    }

    fn name(&self, word: &str) -> Result<Expression> {
        if let Some(register) = Register::named(word) {
            return Ok(Expression::Register(register));
        }
        Ok(match word {
            "" if self.rest.is_empty() => bail!("a value is missing at the end"),
            "" => bail!("expected a value at `{}`", self.rest),
            _ if self.rest.starts_with(':') => {
                bail!("write byte[PLACE] or word[PLACE] for what is at an address")
            }
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                Expression::Number(number(word)? as i64)
            }
            _ if self.scope.has_field(word) => match self.scope.field_type(word)? {
                Type::Integer { .. } | Type::Bool => Expression::Field(word.to_owned()),
                _ => bail!("`{word}` is not a number"),
            },
            "true" | "false" => Expression::Number((word == "true").into()),
            "clock" => Expression::Clock,
            "step" => Expression::Step,
            "value" => Expression::Value,
            _ if self.scope.profile.symbols.contains_key(word) => {
                bail!("the symbol `{word}` has no type: write byte[{word}] or word[{word}]")
            }
            _ => bail!("there is no register or field `{word}`"),
        })
    }

    /// A name or a number, with whatever is in brackets.
    fn word(&mut self) -> &'a str {
        let mut depth = 0;
        let end = self.rest.find(|character: char| {
            depth += i32::from(character == '[') - i32::from(character == ']');
            !(depth > 0 || character.is_alphanumeric() || "_.]".contains(character))
        });
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }
}
