//! The distances that contacts and casts allow, in metres, derived from one length.

/// An overlap that nobody sees: Rapier's default for its allowed error. CCD lets grazes this deep
/// pass; much less, and it would stop a body that slides over the far edge of a trench.
pub(super) const SLOP: f64 = 0.005;

/// Gaps that differ by less count as equal. It must exceed the tilt of a resting body, or contact
/// normals flicker, and it bounds how far a body sinks before a better normal is taken.
pub(super) const FLUSH: f64 = SLOP / 5.0;

/// A straight side this near to an edge, sideways, lies along it. More would let a thin rod hover.
pub(super) const ALONGSIDE: f64 = SLOP * 4.0;

/// A body that is placed with this much overlap, and has no room to move away, is wedged.
pub(super) const WEDGED: f64 = SLOP * 2.0;

/// Rapier reuses a pair's contacts over this distance, and each area's pair renews them at its
/// own time. So contacts reach this far into other materials, or none might hold a body on a border.
pub(super) const SURFACE_OVERLAP: f64 = SLOP * 10.0;

/// How near a cast that does not turn must come to count as a hit.
pub(super) const STRAIGHT_HIT: f64 = SLOP / 1000.0;

/// The same for a cast that turns, which closes in more slowly.
pub(super) const TURNING_HIT: f64 = SLOP / 50.0;

/// A direction between two points that are closer than this is only rounding.
pub(super) const COINCIDENT: f64 = SLOP / 5000.0;
