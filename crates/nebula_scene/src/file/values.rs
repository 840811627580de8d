//! Numbers that check themselves as they are read, so that a fault gets its own line.

use super::Cause;
use nebula_voxel::DVec3;
use nebula_voxel::glam::DQuat;
use serde::Deserialize;

/// No number in a scene has a greater size. Squares of it still fit in f32.
const LARGEST: f64 = 1e12;

/// A number that is neither NaN nor huge.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Number(pub f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let fault =
            || format!("the number must be finite and at most {LARGEST:e} in size, not {value:?}");
        (value.abs() <= LARGEST).then_some(Self(value)).ok_or_else(fault)
    }
}

/// A number that is not negative.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Number")]
pub(super) struct Amount(pub f64);

impl TryFrom<Number> for Amount {
    type Error = String;

    fn try_from(Number(value): Number) -> Result<Self, String> {
        (value >= 0.0)
            .then_some(Self(value))
            .ok_or_else(|| format!("the number must not be negative, and is {value}"))
    }
}

/// Exactly `N` values. A plain array would let further ones pass unseen.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub(super) struct List<T, const N: usize>(pub [T; N]);

impl<T, const N: usize> TryFrom<Vec<T>> for List<T, N> {
    type Error = String;

    fn try_from(values: Vec<T>) -> Result<Self, String> {
        values
            .try_into()
            .map(Self)
            .map_err(|values: Vec<T>| format!("expected {N} numbers, found {}", values.len()))
    }
}

/// Three numbers.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "List<Number, 3>")]
pub(super) struct Triple(pub DVec3);

impl From<List<Number, 3>> for Triple {
    fn from(numbers: List<Number, 3>) -> Self {
        Self(numbers.0.map(|number| number.0).into())
    }
}

/// Reads a point as a command line gives it: `X,Y,Z`.
///
/// # Errors
/// If it is not three numbers that a scene would accept.
pub fn parse_point(text: &str) -> Result<nebula_voxel::WorldPoint, String> {
    let number = |part: &str| {
        part.trim().parse::<f64>().map_err(|_| format!("{part:?} is not a number"))?.try_into()
    };
    let numbers = text.split(',').map(number).collect::<Result<Vec<Number>, String>>()?;
    Ok(Triple::from(List::try_from(numbers)?).0.into())
}

/// The one value that is given, of several that exclude each other.
pub(super) fn exactly_one<T>(
    keys: &str,
    values: impl IntoIterator<Item = Option<T>>,
) -> Result<T, Cause> {
    let mut given = values.into_iter().flatten();
    given
        .next()
        .filter(|_| given.next().is_none())
        .ok_or_else(|| format!("give exactly one of {keys}").into())
}

/// The rotation of an axis times an angle.
pub(super) fn rotation(scaled_axis: DVec3) -> DQuat {
    let (sin, cos) = libm::sincos(scaled_axis.length() / 2.0);
    DQuat::from_vec4((scaled_axis.normalize_or_zero() * sin).extend(cos))
}

/// The inverse of [`rotation`], with an angle of at most π.
pub(crate) fn axis_times_angle(rotation: DQuat) -> DVec3 {
    let axis = rotation.xyz() * 1f64.copysign(rotation.w);
    axis.normalize_or_zero() * 2.0 * libm::atan2(axis.length(), rotation.w.abs())
}
