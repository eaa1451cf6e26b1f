//! Integer expressions with Rust's operators and precedence, for conditions, `print` and `set`.

use anyhow::{Context, Result, bail, ensure};

use super::address::{AddressExpr, number};
use super::scope::Scope;
use crate::profile::layout::Type;
use crate::register::Register;

/// The most characters in an expression. This also bounds the parser's recursion.
const LONGEST: usize = 500;

/// A binary operator: its symbol, its precedence (higher binds tighter), and its function, which gives `None` for an
/// overflow or a division by zero.
type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

const OPERATORS: &[Operator] = &[
    ("||", 0, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 1, |a, b| Some((a != 0 && b != 0).into())),
    ("==", 2, |a, b| Some((a == b).into())),
    ("!=", 2, |a, b| Some((a != b).into())),
    ("<=", 2, |a, b| Some((a <= b).into())),
    (">=", 2, |a, b| Some((a >= b).into())),
    ("<", 2, |a, b| Some((a < b).into())),
    (">", 2, |a, b| Some((a > b).into())),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("+", 7, i64::checked_add),
    ("-", 7, i64::checked_sub),
    ("*", 8, i64::checked_mul),
    ("/", 8, i64::checked_div),
    ("%", 8, i64::checked_rem),
];

/// The longest operator that `text` begins with.
fn operator_at(text: &str) -> Option<Operator> {
    OPERATORS.iter().copied().filter(|(symbol, ..)| text.starts_with(symbol)).max_by_key(|it| it.0.len())
}

/// The names of memory operands, with their sizes in bytes.
pub const WIDTHS: [(&str, u16); 3] = [("byte", 1), ("word", 2), ("dword", 4)];

#[derive(Clone)]
pub enum Expression {
    Number(i64),
    Register(Register),
    Field(String),
    Memory(AddressExpr, u16),
    Clock,
    Step,
    /// The byte that a watchpoint or a port breakpoint saw.
    Value,
    Binary(Operator, Box<[Expression; 2]>),
}

impl Expression {
    /// Parses lower-case text. Unknown names are an error here, and not only when the expression is evaluated.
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
            Expression::Step => scope.boundary.map_or(0, |boundary| boundary.step as i64),
            Expression::Value => value.context("`value` is only for watchpoints and ports")?.into(),
            Expression::Binary((symbol, _, apply), operands) => match operands[0].evaluate(scope, value)? {
                0 if *symbol == "&&" => 0,
                left if *symbol == "||" && left != 0 => 1,
                left => {
                    let right = operands[1].evaluate(scope, value)?;
                    apply(left, right).with_context(|| format!("{left} {symbol} {right} has no value"))?
                }
            },
        })
    }
}

/// Checks that `value` fits in `bits` bits, as a signed or an unsigned number.
pub fn fitted(value: i64, bits: u32) -> Result<i64> {
    let range = if bits == 1 { 0 } else { -(1 << (bits - 1)) }..=(1 << bits) - 1;
    ensure!(range.contains(&value), "{value} is not from {} to {}", range.start(), range.end());
    Ok(value)
}

struct Parser<'a> {
    rest: &'a str,
    scope: &'a Scope<'a>,
}

impl<'a> Parser<'a> {
    /// Parses an expression whose operators all have at least the precedence `loosest`.
    fn binary(&mut self, loosest: u8) -> Result<Expression> {
        let mut left = self.operand()?;
        while let Some(operator @ (symbol, level, _)) = operator_at(self.rest).filter(|it| it.1 >= loosest) {
            self.eat(symbol);
            left = Expression::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        // A unary operator is stored as a binary one with a constant on its left: `!x` is `0 == x`.
        for (sign, binary, left) in [("-", "-", 0), ("!", "==", 0), ("~", "^", -1)] {
            if let Some(operator) = operator_at(binary).filter(|_| self.eat(sign)) {
                return Ok(Expression::Binary(
                    operator,
                    Box::new([Expression::Number(left), self.operand()?]),
                ));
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
            return Ok(Expression::Memory(AddressExpr::parse(&inside.replace(' ', ""), self.scope)?, size));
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
            _ if self.scope.symbols.find(word).is_some() => {
                bail!("the symbol `{word}` has no type: write byte[{word}] or word[{word}]")
            }
            _ => bail!("there is no register or field `{word}`"),
        })
    }

    /// Takes a name or a number from the input, together with any bracketed parts, as in `crabs[0].x`.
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
