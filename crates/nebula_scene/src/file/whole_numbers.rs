//! Lets `600.0` and `6e2` stand for 600, in every key of every table.
//!
//! Keys that take decimals take integers too, so each whole number is respelled as an integer before the
//! tables are read.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// From here on, a decimal may have been rounded to some other whole number.
const INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The text of `document` with its whole numbers as integers. Every value stays on its line.
pub(super) fn as_integers(text: &str, document: &DeTable) -> String {
    let mut found = Vec::new();
    for value in document.values() {
        find(value, &mut found);
    }
    found.sort_by_key(|number| number.span().start);
    let mut respelled = String::with_capacity(text.len());
    let mut done = 0;
    for number in found {
        respelled += &text[done..number.span().start];
        respelled += &number.get_ref().to_string();
        done = number.span().end;
    }
    respelled + &text[done..]
}

fn find(value: &Spanned<DeValue>, found: &mut Vec<Spanned<i64>>) {
    match value.get_ref() {
        DeValue::Table(table) => table.values().for_each(|value| find(value, found)),
        DeValue::Array(array) => array.iter().for_each(|value| find(value, found)),
        DeValue::Float(decimal) => {
            let whole = decimal.as_str().parse().ok().filter(|&number| is_whole(number));
            found.extend(whole.map(|number| Spanned::new(value.span(), number as i64)));
        }
        _ => {}
    }
}

fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < INEXACT
}
